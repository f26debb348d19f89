- name: lead_in
  category: context
  pattern: lo que (pasa|ocurre|sucede) es que|la verdad es que|(cabe|es importante) (destacar|señalar|mencionar) que|resulta que
  after: ^|[.!?,\n]|y|pero
  tests:
    Lo que pasa es que la prueba falla.: La prueba falla.
- name: plain_verb
  category: structural
  replacementMap:
    llevar a cabo: hacer
    hacer uso de: usar
    hace uso de: usa
    tomar una decisión: decidir
    tener en cuenta: considerar
    es capaz de: puede
    son capaces de: pueden
    en mi opinión,: creo que
    tengo la impresión de que: creo que
  tests:
    No es capaz de hacer uso de esto.: No puede usar esto.
- name: intensifier
  pattern: ((realmente|muy|sumamente|verdaderamente|simplemente|básicamente|obviamente) )+(?=\w)
  notAfter: ~negation( \w+){0,2}
  notBefore: poc\w+|alt[oa]s?|baj[oa]s?|probable\w*|igual\w*|lo|tod\w+
  tests:
    Es realmente muy lento.: Es lento.
    No es muy rápido.:
- name: doubled_words
  category: dedup
  replacementMap:
    lapso de tiempo: lapso
    período de tiempo: período
    y también: y
    y además: y
  tests:
    Revisa esto y también aquello.: Revisa esto y aquello.
- name: article
  category: terse
  pattern: (el|un|una)(?= \w)
  notAfter: solo|sólo|ni|cada|exactamente|menos|máximo|todo|toda|de|es
  notBefore: ~not_a_noun|y|o|en|a|por|para|con|es|sí|no
  tests:
    Abre el archivo y crea una prueba.: Abre archivo y crea prueba.
    Usa el que falla una vez.:
# La, los and las are also pronouns, so they go only before a word that is known to be a noun.
- name: article_before_noun
  category: terse
  pattern: (la|los|las)(?= ~noun\b)
  notAfter: todos|todas|toda|de
  tests:
    Revisa la configuración.: Revisa configuración.
    No la borres.:
