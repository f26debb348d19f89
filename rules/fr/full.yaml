- name: lead_in
  category: context
  opens: true
  pattern: (il est important de|il convient de|il est à|à) (noter|souligner|préciser) que|ce qui se passe,? c'est que|il se trouve que
  tests:
    Il est important de noter que le test échoue.: Le test échoue.
- name: plain_verb
  category: structural
  replacementMap:
    est en mesure de: peut
    sont en mesure de: peuvent
    est capable de: peut
    prendre une décision: décider
    faire usage de: utiliser
    jeter un œil à: regarder
    j'ai l'impression que: il semble que
    est-ce que c'est: est-ce
  notAfter: n'
  tests:
    Il est en mesure de le faire.: Il peut le faire.
- name: intensifier
  pattern: ((vraiment|très|extrêmement|tout simplement|franchement|carrément|évidemment) )+(?=\w)
  notAfter: ~negation( \w+)?
  notBefore: peu|haute?s?|basse?s?|élevée?s?|faibles?|probable\w*
  tests:
    C'est vraiment très lent.: C'est lent.
    Ce n'est pas très rapide.:
- name: doubled_words
  category: dedup
  replacementMap:
    au jour d'aujourd'hui: aujourd'hui
    puis ensuite: puis
    voire même: voire
    et aussi: et
    comme par exemple: comme
  notBefore: \w+ que
  tests:
    Compile puis ensuite teste.: Compile puis teste.
- name: indefinite_article
  category: terse
  pattern: (un|une)(?= \w)
  notAfter: seulement|exactement|moins|plus|maximum|en( \w+)?|pas|par|sur|à
  notBefore: ~not_a_noun|qui|que|dans|pour|est
  tests:
    Ajoute un test.: Ajoute test.
    Attends un peu.:
# Le, la and les are also pronouns, so they go only before a word that is known to be a noun.
- name: article_before_noun
  category: terse
  pattern: (le|la|les)(?= ~noun\b)
  notAfter: tous|toutes|tout|toute|de|je|tu|il|on|ne|nous|vous|qui
  tests:
    Ouvre le fichier.: Ouvre fichier.
    Ne le supprime pas.:
