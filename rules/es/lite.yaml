- name: greeting
  opens: true
  pattern: ¡?(hola|buenas|buenos días|buenas (tardes|noches))( a todos| de nuevo)?~pause
  notBefore: ", mundo"
  tests:
    ¡Hola! La prueba falla.: La prueba falla.
- name: well_wishing
  opens: true
  pattern:
    - ¡?espero que (estés|esté|estéis|te encuentres) bien~stop
    - ¡?espero que (esto )?(te |le )?(ayude|sirva)~stop
    - ¡?(saludos( cordiales)?|un saludo|que tengas un buen día)~stop
  tests:
    Espero que estés bien. La prueba falla.: La prueba falla.
- name: thanks
  opens: true
  pattern: ¡?(muchas |muchísimas |mil )?gracias( de antemano| de nuevo| por (tu|su|la) (ayuda|tiempo|respuesta|paciencia))*~pause
  tests:
    Falla. ¡Muchas gracias de antemano!: Falla.
    Gracias a la caché va bien.:
- name: apology
  opens: true
  pattern: (perdona|perdone|disculpa|disculpe|perdón por|siento) (la molestia|las molestias|la confusión)~pause(, pero)?
  tests:
    Perdona la molestia, tengo dudas.: Tengo dudas.
    Perdona la molestia, pero tengo dudas.: Tengo dudas.
- name: announcement
  category: context
  opens: true
  pattern: (pero )?(tengo una (pregunta|duda)( rápida)?|¡?(buena|excelente) pregunta)~stop
  tests:
    Tengo una pregunta rápida. ¿Por qué falla?: ¿Por qué falla?
- name: throat_clearing
  opens: true
  pattern: (bueno|pues|mira|oye|a ver|por cierto|básicamente|sinceramente|en realidad|de hecho|antes que nada),
  tests:
    Bueno, la prueba falla.: La prueba falla.
- name: repetition
  category: dedup
  opens: true
  pattern: como (ya )?(te |le )?(dije|comenté|mencioné|expliqué)( anteriormente| antes)?,
  tests:
    Como ya te dije, la prueba falla.: La prueba falla.
- name: please
  pattern: por favor,?|si no es (mucha )?molestia,?
  notAfter: di|decir|dice
  tests:
    Por favor, no lo borres.: no lo borres.
    Revisa esto, por favor.: Revisa esto.
- name: wrapped_request
  category: context
  opens: true
  pattern: me preguntaba si (podrías|puedes)|(?<=¿)(podrías|podría|puedes)
  before: ~request(me)? (el|la|los|las|un|una|este|esta|esto|mi|con|a)
  tests:
    ¿Podrías revisar el archivo?: ¿Revisar el archivo?
- name: wordy_phrase
  category: structural
  replacementMap:
    debido al hecho de que: porque
    a pesar del hecho de que: aunque
    con el fin de: para
    con el objetivo de: para
    con el propósito de: para
    en este momento: ahora
    en la actualidad: ahora
  notBefore: semana|mes|año|línea|archivo
  tests:
    Usa caché con el fin de acelerar.: Usa caché para acelerar.
    Coincide con el fin de semana.:
