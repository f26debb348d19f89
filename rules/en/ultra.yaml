- name: colon_for_clause
  pattern: (?P<noun>problem|issue|reason|news|idea|point|catch|result) is that
  replacement: "$<noun>:"
  before: \w+ \w+
  notBefore: ~linking|one
  tests:
    The problem is that it hangs.: "The problem: it hangs."
- name: relative_clause
  pattern: (that|which) (is|are)(?= ~doing (~preposition|~determiner)\b| ~past by\b)
  after: \w+
  notAfter: ~linking|~preposition|think|know|see|sure|because|why|how|where|out|me|check|tell|show|guess|hope|believe|since|maybe
  tests:
    Stop the jobs that are running on it.: Stop the jobs running on it.
    Name the host that is failing.:
    I think that is working.:
- name: relative_that
  pattern: that(?= (I|we|you|they)\b)
  after: \w+
  notAfter: ~linking|~preposition|now|given|such|provided|except|do|done|after|before|like|fix|try|use|change|with|doing|since
  tests:
    Use the patch that you wrote.: Use the patch you wrote.
    Cache it so that we save time.:
- name: own_report
  pattern:
    - I('ve| have)( been)(?= ~doing\b)
    - I('m| am)(?= (~doing|stuck|new|not sure|not entirely sure|unsure|confused|fairly|pretty|still)\b)
    - I(?= (want|need|wanted) (to|an?|help)\b)
    - I('ve| have)?(?= (already |just |also )?~past\b)
  opens: true
  notBefore: going
  tests:
    I've been trying to build it. I noticed a leak.: Trying to build it. Noticed a leak.
    I run the tests.:
- name: copula
  pattern: is|are
  after: \w+|[`)]
  notAfter: ~subject|~linking|this|these|those|here|what|who|where|why|how|which|all|each|one|as|~determiner
  before: (not |still |already |now |also )?(~doing|~state|~past by|in|on|at)
  notBefore: \w+(ed|ing) (~determiner|it|them)|being
  tests:
    The tests are failing and the cache is empty.: The tests failing and the cache empty.
    Ask what is failing.:
    The cache was empty.:
    The customer is paid on Monday.:
- name: contraction
  replacementMap:
    i am: I'm
    i will: I'll
    i have been: I've been
    we are: we're
    you are: you're
    they are: they're
    it is: it's
    that is: that's
    there is: there's
    what is: what's
  before: \w+
  notBefore: and|or|but|now|today|then
  notAfter: ~preposition|what|who|where|how
  tests:
    I think it is slow and we are late.: I think it's slow and we're late.
    Leave it as it is.:
- name: short_word
  replacementMap:
    approximately: about
    however,: but
    nevertheless,: but
    therefore,: so
    furthermore,: also
    additionally,: also
    also,: also
    utilize: use
    utilizes: uses
    utilizing: using
    for example,: e.g.
    for instance,: e.g.
    and so on: etc
    prior to: before
    pros and cons: tradeoffs
    a lot of: lots of
    and then: then
    at this point,: now
    in addition to: besides
  notAfter: ","
  tests:
    However, we utilize it prior to launch.: But we use it before launch.
- name: so_that
  pattern: (?<=\bso )that(?= (I|we|you|they|it) (can|could|will|won't|don't|doesn't)\b)
  tests:
    Cache it so that we can save time.: Cache it so we can save time.
- name: as_well_as
  pattern: ", as well as"
  replacement: " and"
  notAfter: ~negation[^.!?]*
  tests:
    List the options, as well as their costs.: List the options and their costs.
- name: comma_after_opener
  pattern: ",(?= [a-z]| I\\b)"
  after: (^|[.!?\n] ?)(now|currently|finally|next|then|recently|ideally|specifically|still|also|but|so)
  notBefore: that|if|when
  tests:
    Finally, run the tests.: Finally run the tests.
- name: spare_word
  pattern:
    - (?<=\bsome )kind of
    - (?<=\bany difference )at all
    - (?<=\bclick )on|(?<=\bclicks )on|(?<=\bclicked )on
    - (fairly|pretty|quite)(?= (new|simple|easy|common|slow|large|small|long|straightforward|stuck)\b)
    - (?<=\bI'm )just(?= ~doing\b)
    - different(?= (options|ways|approaches|alternatives) (available|for|to)\b)
  notAfter: ~negation|a|use|try
  tests:
    It hangs when she clicks on it.: It hangs when she clicks it.
- name: comma_before_and
  pattern: ",(?= (and|but|so|because) (I|we|it|you|then|there|the)\\b)"
  notAfter: (~negation|if|unless|when|,)[^.!?]*
  tests:
    It builds, but it is slow.: It builds but it is slow.
    If it fails, stop, and then call me.:
