- name: prune_article
  score: 0.1
  pattern: el(?= \w)|(la|los|las)(?= ~noun\b)
  notAfter: todo|toda|todos|todas|de|es
  notBefore: ~not_a_noun
  tests:
    Abre el archivo.: Abre archivo.
- name: prune_adverb
  score: 0.2
  pattern: (muy|realmente|ciertamente|obviamente)(?= \w)
  notAfter: ~negation( \w+){0,2}
  notBefore: poc\w+|alt[oa]s?|baj[oa]s?|probable\w*
  tests:
    Es muy lento.: Es lento.
