- name: plain_intent
  category: context
  replacementMap:
    ich bin der meinung, dass: ich finde, dass
    ich wollte mal fragen, ob: ich frage, ob
    ich wollte nur fragen, ob: ich frage, ob
    ich habe mich gefragt, ob: ich frage, ob
    ich würde gerne: ich möchte
    ich würde gern: ich möchte
  opens: true
  tests:
    Ich bin der Meinung, dass es hängt.: Ich finde, dass es hängt.
- name: softener
  pattern: mal( eben| kurz)?|doch mal|einfach mal|eigentlich|irgendwie
  after: du|dir|mir|Sie|ich|wir|schau|prüfe|guck|schon|stürzt|warum|was|wie
  notBefore: \d+|so|zwei|drei|~negation|soll\w*|müss\w*
  tests:
    Schau mal kurz in die Datei.: Schau in die Datei.
    Rechne drei mal vier.:
- name: intensifier
  pattern: ((wirklich|sehr|echt|total|extrem|unheimlich) )+(?=(?-i:[a-zäöü]))
  notAfter: ~negation( \w+)?|zu|so|wie
  notBefore: wenig\w*|hoch|hohe\w*|niedrig\w*|wahrscheinlich|wohl|ist|sind|und|oder|sein
  tests:
    Das ist wirklich sehr langsam.: Das ist langsam.
    Das ist nicht sehr schnell.:
# The genitive and the dative say who does what, and an article after a comma may be a relative pronoun.
- name: article
  category: terse
  pattern: (die|das|den|eine|einen|ein)(?= ~capital)
  after: \w+
  notAfter: ~preposition|nur|genau|mindestens|höchstens|~negation|noch|je|ist|war
  notBefore: Sie|Ihnen|Ihr\w*|Mal|Paar|Million|Minute|Stunde|Sekunde|Woche|Tag|Monat|Jahr
  tests:
    Prüfe die Datei und schreibe einen Test.: Prüfe Datei und schreibe Test.
    Nimm die Datei, die Anna schrieb.: Nimm Datei, die Anna schrieb.
    Nimm nur eine Datei.:
- name: opening_article
  category: terse
  opens: true
  pattern: (der|die|das)(?= ~capital\w+ (ist|sind|war|waren|wird|werden|wurde|läuft|schlägt|stürzt|funktioniert)\b)
  tests:
    Der Server ist langsam.: Server ist langsam.
    Der Kundin gefällt es.:
- name: doubled_words
  category: dedup
  replacementMap:
    bereits schon: schon
    schon bereits: schon
    voll und ganz: ganz
    einzig und allein: nur
    nach wie vor: noch
  tests:
    Es ist bereits schon fertig.: Es ist schon fertig.
