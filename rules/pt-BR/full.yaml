- name: lead_in
  category: context
  pattern: (o que )?acontece (é )?que|a verdade é que|(vale|é importante) (notar|lembrar|ressaltar|destacar) que|na verdade
  after: ^|[.!?,\n]|e|mas
  tests:
    O que acontece é que isso falha.: Isso falha.
- name: plain_verb
  category: structural
  replacementMap:
    fazer uso de: usar
    faz uso de: usa
    tomar uma decisão: decidir
    levar em consideração: considerar
    dar uma olhada no: olhar o
    dar uma olhada na: olhar a
    é capaz de: consegue
    são capazes de: conseguem
    na minha opinião,: acho que
    tenho a impressão de que: acho que
  tests:
    Ele é capaz de fazer uso de cache.: Ele consegue usar cache.
# "Muito" alone may be an amount, so it goes only after a verb of being.
- name: intensifier
  pattern: ((realmente|extremamente|simplesmente|obviamente) )+(muito (?=\w+~pause))?(?=\w)|(?<=\bé )muito (?=\w)
  notAfter: ~negation( \w+){0,2}
  notBefore: pouc\w+|alt[oa]s?|baix[oa]s?|prováve\w+|para|grande para|mais|menos
  tests:
    Isso é realmente muito lento.: Isso é lento.
    Não é muito rápido.:
- name: doubled_words
  category: dedup
  replacementMap:
    elo de ligação: elo
    período de tempo: período
    planejar antecipadamente: planejar
    e também: e
    e além disso: e
  tests:
    Revise isto e também aquilo.: Revise isto e aquilo.
# "A" is also a preposition, and "o" is Spanish for "or", so both stay. The others are also pronouns, after the words listed.
- name: article
  category: terse
  pattern: ((?-i:os|as|Os|As)|um|uma)(?= \w)
  notAfter: ~before_a_pronoun|só|apenas|somente|cada|exatamente|menos|máximo|todo|todos|todas|de|é|para
  notBefore: ~not_a_noun
  tests:
    Abra os arquivos e crie um teste.: Abra arquivos e crie teste.
    Não o apague.:
    Veja o que falha.:
