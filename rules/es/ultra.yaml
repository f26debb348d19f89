- name: article_after_preposition
  pattern: (la|los|las)(?= \w)
  after: en|con|para|por|sobre|desde|entre
  notBefore: ~not_a_noun
  tests:
    Busca en la cola.: Busca en cola.
- name: copula
  pattern: es|son|está|están
  after: \w+
  notAfter: ~negation|que|qué|cuál|cómo|dónde|lo|se|y|pero|si|porque|cuando|esto|eso|ya|también
  before: (demasiado )?(vací|lent|rápid|incorrect|correct|rot|desactivad|activad|obsolet)[oa]s?~pause
  tests:
    La cola está vacía.: La cola vacía.
    No está vacía.:
- name: spare_pronoun
  opens: true
  pattern: yo(?= (creo|pienso|tengo|quiero|necesito|estoy|he)\b)
  tests:
    Yo tengo un error.: Tengo un error.
- name: short_word
  replacementMap:
    por lo tanto,: así que
    por consiguiente,: así que
    acerca de: sobre
    con respecto a: sobre
    una gran cantidad de datos: muchos datos
    estoy intentando: intento
    estamos usando: usamos
    estoy usando: uso
    me gustaría saber: quiero saber
  tests:
    Estoy usando esto acerca de aquello.: Uso esto sobre aquello.
