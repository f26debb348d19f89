- name: prune_article
  score: 0.1
  pattern: (the|(?-i:an))(?= [^\s.,;:!?])
  notAfter: word|article|of|not|half|once|twice
  notBefore: ~linking|~preposition|most|least|more|less|few|one|ones|other|others|rest|former|latter|number|following|hour|way|only|~count
  tests:
    Open the file in an editor.: Open file in editor.
- name: prune_adverb
  score: 0.2
  pattern: (really|very|actually|basically|simply|obviously|certainly|definitely|indeed)(?= [a-z])
  notAfter: ~negation( \w+)?|the|more
  notBefore: few|little|high|low|likely|unlikely|first|last|end|~past|same|identical|all|no
  tests:
    It is really slow.: It is slow.
- name: prune_auxiliary
  score: 0.25
  pattern: (is|are)(?= (not )?(~doing|~state)\b)
  after: \w+|[`)]
  notAfter: ~subject|~linking|this|these|those|here|what|who|where|why|how|which|all|each|one|as|to|might|~negation
  notBefore: \w+(ed|ing) (~determiner|it|them)|being
  tests:
    The cache is empty and was full.: The cache empty and was full.
- name: prune_possessive
  score: 0.5
  pattern: (its|their)(?= [a-z])
  notBefore: own|~determiner|not|~doing
  tests:
    Print the file and its size.: Print the file and size.
