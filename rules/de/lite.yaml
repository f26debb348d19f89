- name: greeting
  opens: true
  pattern: (hallo|hi|hey|moin|servus|guten (Morgen|Tag|Abend))( zusammen| nochmal)?~pause
  tests:
    Hallo zusammen! Der Test schlägt fehl.: Der Test schlägt fehl.
- name: well_wishing
  opens: true
  pattern:
    - ich hoffe,? (es geht (dir|Ihnen|euch) gut|(dir|Ihnen|euch) geht es gut|das hilft( dir| Ihnen)?( weiter)?)~stop
    - ((viele|liebe|beste) Grüße|mit freundlichen Grüßen|schönen Tag noch|schönes Wochenende)~stop
  tests:
    Ich hoffe, es geht dir gut. Es eilt.: Es eilt.
    Ich hoffe, der Test läuft.:
- name: thanks
  opens: true
  pattern: ((vielen|besten|herzlichen|lieben) Dank|danke( schön| sehr| dir| nochmal)?|dankeschön)( schon mal| im Voraus)*( für ~help)?~pause
  tests:
    Es eilt. Vielen Dank im Voraus!: Es eilt.
- name: apology
  opens: true
  pattern: (entschuldige|entschuldigen Sie|entschuldigung für|sorry für)( bitte)? die (Störung|Verwirrung)~pause(, aber)?
  tests:
    Entschuldige die Störung, aber ich brauche das.: Ich brauche das.
- name: announcement
  category: context
  opens: true
  pattern: (ich (habe|hätte) (da |mal |noch )*eine (kurze|kleine) Frage|(gute|super) Frage)~stop
  tests:
    Ich habe eine kurze Frage. Warum hängt es?: Warum hängt es?
- name: throat_clearing
  opens: true
  pattern: (also|naja|nun|nun ja|tja|ach ja|übrigens|ehrlich gesagt|im Grunde),
  tests:
    Also, der Test hängt.: Der Test hängt.
- name: repetition
  category: dedup
  opens: true
  pattern: wie (schon |bereits |vorhin |oben )?(gesagt|erwähnt|besprochen),
  tests:
    Wie gesagt, der Test hängt.: Der Test hängt.
- name: please
  pattern: bitte
  notAfter: ich|die|eine|meine|deine|wort
  notBefore: ich|um|dich|ihn|euch
  tests:
    Bitte lösche das nicht.: Lösche das nicht.
    Prüfe das bitte morgen.: Prüfe das morgen.
    Ich bitte um Geduld.:
- name: particle
  pattern: halt(?! (den|die|das|dein\w*|es|ihn)\b)|übrigens|quasi|sozusagen|ehrlich gesagt|im Grunde( genommen)?|leider
  after: \w+
  notAfter: ~negation|und|oder
  notBefore: ~negation|alle|gleich|dich|an
  tests:
    Das ist halt langsam.: Das ist langsam.
    Dann halt den Server an.:
- name: wordy_phrase
  category: structural
  replacementMap:
    aufgrund der tatsache, dass: weil
    trotz der tatsache, dass: obwohl
    zum jetzigen zeitpunkt: derzeit
  tests:
    Es ist zum jetzigen Zeitpunkt langsam.: Es ist derzeit langsam.
