- name: prune_article
  score: 0.1
  pattern: (die|das|einen)(?= ~capital)
  after: \w+
  notAfter: ~preposition|nur|genau|mindestens|höchstens|~negation|noch|je|ist|war
  notBefore: Sie|Ihnen|Ihr\w*|Tag|Monat
  tests:
    Prüfe die Datei.: Prüfe Datei.
- name: prune_adverb
  score: 0.2
  pattern: (wirklich|sehr|durchaus|bekanntlich)(?= (?-i:[a-zäöü]))
  notAfter: ~negation( \w+)?|zu|so|wie
  notBefore: wenig\w*|hoch|hohe\w*|niedrig\w*|wahrscheinlich|wohl
  tests:
    Das ist sehr langsam.: Das ist langsam.
