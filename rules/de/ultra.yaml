- name: own_report
  opens: true
  pattern: ich(?= (habe|bin|brauche|möchte|finde|glaube|denke|bekomme|wollte)\b)
  notBefore: finde (den|die|das|ein\w*|kein\w*)|bekomme
  tests:
    Ich habe es geprüft.: Habe es geprüft.
    Es hängt. Ich habe es geprüft.: Es hängt. Habe es geprüft.
    Es hängt. Ich brauche Hilfe.: Es hängt. Brauche Hilfe.
- name: copula
  pattern: ist|sind
  after: ~capital\w+
  notAfter: es|das|was|wer|wo|wie|warum|sie|er|hier|da|wir|dann|wann|dies|jetzt
  before: (nicht |zu |noch |schon )?(leer|langsam|schnell|falsch|richtig|kaputt|fertig|aktiv|ungültig|gültig|groß|klein|veraltet|deaktiviert)
  tests:
    Der Speicher ist leer.: Der Speicher leer.
    Der Speicher war leer.:
- name: article_after_preposition
  pattern: (dem|der|einem|einer|den|die|das|eine|einen)(?= ~capital)
  after: \w+ (mit|bei|für|aus|von|nach|gegen|ohne)
  notBefore: Sie|Ihnen|Ihr\w*|Million|Minute|Stunde|Sekunde|Woche|Tag|Monat|Jahr
  tests:
    Hilf mir bei einem Problem.: Hilf mir bei Problem.
- name: short_word
  replacementMap:
    nichtsdestotrotz: dennoch
    überprüfen: prüfen
    überprüfe: prüfe
    in der lage,: fähig,
    im moment: derzeit
  notBefore: des|der
  tests:
    Nichtsdestotrotz läuft es.: Dennoch läuft es.
