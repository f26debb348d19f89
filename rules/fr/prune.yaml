- name: prune_article
  score: 0.1
  pattern: (le|la|les)(?= ~noun\b)
  notAfter: tous|toutes|tout|toute|de|je|tu|il|on|ne|nous|vous|qui
  tests:
    Ouvre le fichier.: Ouvre fichier.
- name: prune_adverb
  score: 0.2
  pattern: (très|vraiment|évidemment|effectivement)(?= \w)
  notAfter: ~negation( \w+)?
  notBefore: peu|haute?s?|basse?s?|élevée?s?|faibles?|probable\w*
  tests:
    C'est très lent.: C'est lent.
