- name: greeting
  opens: true
  pattern: (bonjour|bonsoir|salut|coucou|rebonjour)( à tous)?~pause
  tests:
    Bonjour ! Le test échoue.: Le test échoue.
- name: well_wishing
  opens: true
  pattern:
    - j'espère que (tu vas|vous allez) bien~stop
    - j'espère que (cela|ça) (t'|vous )?aide(ra)?~stop
    - ((bien )?cordialement|bonne (journée|soirée)|bien à (toi|vous))~pause
  tests:
    J'espère que tu vas bien. Le test échoue.: Le test échoue.
- name: thanks
  opens: true
  pattern: (merci|je (te|vous) remercie)( beaucoup| bien| encore| infiniment| d'avance| par avance| (pour|de) (ton|votre) (aide|temps|réponse))*~pause
  tests:
    Il échoue. Merci beaucoup d'avance !: Il échoue.
    Merci de relire le code.:
- name: apology
  opens: true
  pattern: (je suis )?(désolée?|pardon) (de (te|vous) déranger|pour (le dérangement|la confusion))~pause(, mais)?
  tests:
    Désolé de te déranger, il échoue.: Il échoue.
- name: announcement
  category: context
  opens: true
  pattern: (j'ai une (petite )?question( rapide)?|(très )?(bonne|excellente) question)~stop
  tests:
    J'ai une petite question. Il échoue.: Il échoue.
- name: throat_clearing
  opens: true
  pattern: (bon|eh bien|en fait|du coup|au fait|en gros|franchement|honnêtement|à vrai dire|voilà),
  tests:
    En fait, le test échoue.: Le test échoue.
- name: repetition
  category: dedup
  opens: true
  pattern: comme (je (te |vous )?l'ai (déjà )?(dit|mentionné|expliqué)|mentionné|indiqué|déjà dit)( précédemment| plus tôt)?,
  tests:
    Comme je l'ai déjà dit, le test échoue.: Le test échoue.
- name: please
  pattern: s'il (te|vous) pla[iî]t,?|(?-i:stp|svp)
  notAfter: dis|dire|dit
  tests:
    Relis le code, s'il te plaît.: Relis le code.
- name: polite_question
  category: context
  opens: true
  pattern: est-ce que tu peux|peux-tu|pourrais-tu|pourriez-vous|pouvez-vous|est-ce que (tu pourrais|vous pourriez)
  before: ~request (le|la|les|un|une|ce|cette|ces|mon|ma|mes)
  tests:
    Pourrais-tu vérifier le code ?: Vérifier le code ?
- name: wordy_phrase
  category: structural
  replacementMap:
    en raison du fait que: parce que
    dans le but de: pour
    afin de: pour
    à l'heure actuelle: actuellement
    en ce qui concerne: concernant
  tests:
    Il attend dans le but de réessayer.: Il attend pour réessayer.
