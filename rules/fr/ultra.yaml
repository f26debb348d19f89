- name: article_after_preposition
  pattern: (le|la|les)(?= \w)
  after: dans|sur|avec|sous|vers|chez
  notBefore: ~not_a_noun|champ
  tests:
    Cherche dans la file.: Cherche dans file.
    Fais-le pour le tester.:
- name: copula
  pattern: est|sont
  after: \w+
  notAfter: il|elle|ils|elles|on|qui|ce|ne|et|où|quel\w*|tout|le|en|y
  before: (trop )?(vide|lent|rapide|incorrect|correct|cassé|désactivé|activé|obsolète|invalide)e?s?~pause
  tests:
    La file est vide.: La file vide.
    La file n'est pas vide.:
- name: short_word
  replacementMap:
    cependant,: mais
    néanmoins,: mais
    par conséquent,: donc
    à propos de: sur
    un grand nombre de: beaucoup de
    je suis en train d'essayer: j'essaie
    j'aimerais bien: j'aimerais
  notAfter: ","
  tests:
    Par conséquent, il échoue.: Donc il échoue.
