- name: lead_in
  category: context
  pattern:
    - it('s| is) (also )?(important to (note|mention|remember)|worth (noting|mentioning|pointing out)) that
    - (it should be noted|I should (also )?(mention|point out)|keep in mind|bear in mind|it turns out|the thing is,?) that
    - what('s| is)? happen(s|ing) is that
    - (just )?(to give you (some|a bit of|a little) (context|background)|for (some )?(context|background)),
    - I (just )?wanted to (let you know|mention|point out) that
    - what you need to do is( to)?(?= ~verb\b)
  after: ^|[.!?,\n]|also|and|but
  tests:
    It is important to note that the port is 80.: The port is 80.
- name: go_ahead
  category: context
  pattern: (go|goes) ahead and(?= ~verb\b)|went ahead and(?= ~past\b)
  notAfter: ~negation
  tests:
    Go ahead and merge it.: Merge it.
- name: plain_intent
  category: context
  replacementMap:
    what i'm trying to do is to: I'm trying to
    what i'm trying to do is: I'm trying to
    what i am trying to do is: I'm trying to
    what i want to do is: I want to
    i would really like to: I want to
    i would like to: I want to
    i'd like to: I want to
    i would love to: I want to
    i just wanted to: I wanted to
    i was wondering: I wonder
    in my opinion,: I think
    in my humble opinion,: I think
    i am of the opinion that: I think
    i have a feeling that: I suspect
    i was thinking that: I think
    it seems to me that: I think
    it seems like: seems
    it seems that: seems
    it looks like: looks like
    it appears that: seems
    that being said,: still,
    having said that,: still,
    on the other hand,: but
    in addition,: also,
    let me know what you think: give your view
  after: ^|[.!?,\n]|and|but|so|also|now
  tests:
    What I'm trying to do is to build it.: I'm trying to build it.
    Tell me what it looks like.:
- name: next_step
  category: context
  context: assistant
  opens: true
  pattern: (now,? )?(let me|I('m| am) going to|I will|I'll)( now)?
  replacement: I'll
  notBefore: know|~negation
  tests:
    Now let me run the tests.: I'll run the tests.
    Let me know the port.:
- name: plain_verb
  category: structural
  replacementMap:
    take a look at: look at
    take a closer look at: examine
    take a quick look at: skim
    have a look at: look at
    having a look at: looking at
    make sure that: ensure
    make sure: ensure
    make use of: use
    makes use of: uses
    making use of: using
    make a decision: decide
    make changes to: change
    come to the conclusion: conclude
    take into account: consider
    take into consideration: consider
    give me an explanation of: explain
    explain to me: explain
    walk me through: explain
    help me understand: explain
    help me to understand: explain
    help me out: help me
    point me in the right direction: guide me
    give it a try: try it
    will be able to: can
    was able to: managed to
    were able to: managed to
    is going to take: will take
    what is the best way to: how best to
    what's the best way to: how best to
    in the process of trying: trying
    give me a brief explanation of: briefly explain
    provide an explanation of: explain
    provide me with: give me
    put together a: prepare a
    get rid of: remove
    come up with: devise
    get to the bottom of: diagnose
    let me know: tell me
    is able to: can
    are able to: can
    is going to be: will be
    are going to be: will be
    are going to keep: will keep
    is located in: is in
    are located in: are in
    be a good idea to: be wise to
    has something to do with: relates to
    which means that: so
    the reason why: the reason
    the way that: the way
    the way in which: the way
    in situations where: when
    in cases where: when
    a lot of other: many other
    that are available: available
  notAfter: let|~determiner
  tests:
    Make sure that we make use of it.: Ensure we use it.
- name: at_present
  category: structural
  pattern: at the moment|right now
  opens: true
  replacement: currently
  notBefore: of|when|that
  tests:
    At the moment we use CSS.: Currently we use CSS.
- name: ongoing
  category: dedup
  pattern: (currently|presently|just)(?= (working on|trying to|looking (for|into)|wondering)\b)|(currently|presently)(?= ~doing\b)
  after: I'm|I am|we're|we are
  tests:
    I'm currently working on a shop.: I'm working on a shop.
    It is currently running.:
- name: intensifier
  pattern: ((really|very|totally|definitely|absolutely|extremely|incredibly|simply|certainly|truly|personally(?= think| prefer| feel)),? )+(?=[a-z])
  notAfter: ~negation( \w+)?|word|more|quite
  notBefore: few|little|high|low|likely|unlikely|first|last|end|top|bottom|beginning|~past|~linking|~preposition
  tests:
    It takes a really very long time.: It takes a long time.
    It is not very fast.:
    The box is absolutely positioned.:
- name: softener
  pattern: (just )?(kind|sort) of|kinda|sorta
  after: I'm|it's|is|are|was|am|just|it|I|we|they|page
  notBefore: ~negation|works?|working|worked|fixed|right|true|correct
  tests:
    I'm kind of stuck.: I'm stuck.
    What kind of error is it?:
    It sort of works.:
- name: spare_that
  category: structural
  pattern: that
  after: think|thought|believe|know|noticed?|realized?|means?|seems?|ensure|assume|guess|hope|said|says|suspect|found|confirm|verify
  before: ~determiner|I|we|they|there|it|maybe
  tests:
    I think that the port is wrong.: I think the port is wrong.
    I think that is wrong.:
- name: spare_of
  category: dedup
  pattern: of(?= (the|my|our|your|these|those) )
  after: all|both
  tests:
    Read all of the files.: Read all the files.
- name: definite_article
  category: terse
  pattern: the(?= [^\s.,;:!?])
  notAfter: word|article|(each|one|some|any|most|none|many|either|neither|half|several) of
  notBefore: ~linking|~preposition|most|least|more|less|few|one|ones|other|others|rest|former|latter|number|following|fact|way|will|like|only|~count
  tests:
    Open the file in the editor.: Open file in editor.
    The foo function fails.: foo function fails.
    Pick the most recent of the two.:
- name: indefinite_article
  category: terse
  pattern: (?-i:an?|An)(?= [^\s.,;:!?=<>+*/-])
  notAfter: option|plan|variable|column|letter|case|step|item|point|part|type|key|field|param|parameter|argument|named|called|once|twice|times|half|not|such|quite|what|\d+
  notBefore: ~linking|~preposition|few|little|bit|lot|number|couple|single|second|third|minute|hour|day|week|month|year|time|hundred|thousand|million|dozen|\w|\w+[^\Wsui]s|first|before|after|instead
  tests:
    Add a test and an index.: Add test and index.
    A few tests fail twice a day.:
    Set a to 5 if a equals b.:
