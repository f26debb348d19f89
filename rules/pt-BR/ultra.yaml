- name: article_after_preposition
  pattern: a(?= \w)
  after: com|sobre|entre|contra
  notBefore: ~not_a_noun
  tests:
    Compare com a fila.: Compare com fila.
- name: copula
  pattern: é|são|está|estão
  after: \w+
  notAfter: ~before_a_pronoun|qual|como|onde|e|mas|porque|isso|isto
  before: (vazi|lent|rápid|incorret|corret|quebrad|desativad|ativad|obsolet)[oa]s?~pause
  tests:
    A fila está vazia.: A fila vazia.
    Não está vazia.:
- name: spare_pronoun
  pattern: eu(?= (acho|tenho|quero|preciso|estou|envio|fiz|tentei)\b)
  notAfter: só|nem|e|ou|que
  tests:
    Eu tenho um erro.: Tenho um erro.
- name: short_word
  replacementMap:
    no entanto,: mas
    entretanto,: mas
    por conseguinte,: logo
    a respeito de: sobre
    com relação a: sobre
    estou tentando: tento
    estamos usando: usamos
    estou usando: uso
    gostaria de saber: quero saber
  notAfter: ",|você|ele|ela"
  tests:
    No entanto, estou usando isso.: Mas estou usando isso.
