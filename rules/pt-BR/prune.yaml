- name: prune_article
  score: 0.1
  pattern: (?-i:os|as)(?= \w)
  notAfter: ~before_a_pronoun|todo|todos|todas|de|é|para
  notBefore: ~not_a_noun
  tests:
    Abra os arquivos.: Abra arquivos.
- name: prune_adverb
  score: 0.2
  pattern: (realmente|certamente|obviamente|extremamente)(?= \w)
  notAfter: ~negation( \w+){0,2}
  notBefore: pouc\w+|alt[oa]s?|baix[oa]s?|prováve\w+
  tests:
    Ele é realmente lento.: Ele é lento.
