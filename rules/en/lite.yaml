- name: greeting
  opens: true
  pattern: (hi|hello|hey|greetings|good (morning|afternoon|evening))( (there|again|all|everyone|folks|team))?~pause
  notBefore: ", world"
  tests:
    Hi there! The build fails.: The build fails.
    Hello world prints twice.:
    "Print this: Hello!":
- name: well_wishing
  opens: true
  pattern:
    - (I )?hope (that )?(you('re| are) (doing |having a )?(well|great|good|fine|okay)( day| week)?|all is well)~pause
    - (I )?hope (this (message |email )?finds you well|you had a (good|great|nice|lovely) \w+)~pause
    - (I )?hope (this|that) (helps|makes sense|clears things up)~pause
    - (have a (great|good|nice|wonderful) (day|weekend)|(best|kind|warm) regards|cheers|happy coding)~stop
    - how are you( doing)?( today)?\?
  tests:
    I hope you're doing well. Fix it.: Fix it.
    I hope the test passes.:
- name: thanks
  opens: true
  pattern:
    - ((and )?(many )?thanks|thank you)( (so much|very much|a lot|a ton|a bunch|a million|again|in advance))*( for
      ~help( and \w+)?)?( in advance)?(,? and have a \w+ (day|weekend))?~pause
    - I('d| would)? (really |truly |greatly )?appreciate (it|~help)~stop
    - (thanks|thank you)( so much| a lot| again)? for (getting back to me|pointing (that|this) out|reaching out|taking the time(
      to (help( me)?|read this|look at this))?|(the|your) (question|clarification|feedback|message))( so quickly)?~pause
    - (I('m| am)? )?look(ing)? forward to (hearing (back )?from you|hearing your thoughts|your (reply|response|answer))~stop
    - any (help|advice|guidance|suggestions|pointers|thoughts|insights?) (would be|is|are) (greatly |much |really )?appreciated~stop
    - I('d| would) be (very |really |so |most )?grateful~stop
    - (that|this) (was|is) (really |very |super |so |extremely )?helpful~stop
  tests:
    Fix it. Thank you so much in advance!: Fix it.
    Thanks to the cache, it is fast.:
- name: trailing_thanks
  pattern: ",( and)? (thanks|thank you)( (so much|very much|a lot|again|in advance))*~stop"
  notAfter: ~negation|says?|said
  tests:
    Fix the bug, thanks a lot!: Fix the bug!
- name: apology
  opens: true
  pattern:
    - (I('m| am) )?(so |really |very )?sorry (to (bother|trouble|bug) you( again)?|for the (trouble|confusion|delay|long \w+|late (reply|response)))~pause(, but)?
    - I hate to (bother|trouble|bug) you( again)?, but
    - ((sorry|apologies) if this is|(I know )?this (may|might) be) an? (silly|dumb|stupid|basic|obvious|beginner) question~pause(, but)?
    - (I apologi[sz]e|(my )?apologies) for (the|any) (confusion|delay|inconvenience|oversight)( in my \w+ \w+)?~pause
  tests:
    Sorry to bother you again, but it fails.: It fails.
    This might be a silly question, but is it safe?: Is it safe?
- name: announcement
  category: context
  opens: true
  pattern:
    - (but )?I (just )?(have|had|'ve got) a (quick |small |simple )?question( for you)?~stop
    - ((ok|okay|alright|so),? )*(here's the thing|the thing is(?=,))~pause
    - (just a )?quick question( for you)?(:|~pause)
  tests:
    I have a quick question. Why does it fail?: Why does it fail?
- name: eager_reply
  context: assistant
  opens: true
  pattern:
    - (that's an? )?(great|good|excellent) question~stop
    - (perfect|excellent|great|awesome|wonderful)(?=!)
    - ((sure|certainly|of course|absolutely)[,!.] )?I('d| would|'ll| will|'m| am)( be)? (happy|glad) to (help|assist|explain)( you)?( with
      (that|this))?~stop
  tests:
    Great question! I'd be happy to help you with that. Add an index.: Add an index.
    Absolutely. It is safe.:
- name: closing_offer
  opens: true
  pattern:
    - (please |just )?let me know if you (have any (other |further |more )?questions|need anything else)~stop
    - (please )?(feel free|(don't|do not) hesitate) to (ask|reach out)~stop
  tests:
    It is done. Let me know if you have any questions.: It is done.
    Let me know if you find a leak.:
- name: throat_clearing
  opens: true
  pattern: ((well|anyway|um+|uh+|hmm+|oh|you know|I mean|look),|(so,? )?(basically|essentially),?|(ok|okay|alright),? so,?|so,|so(?= I\b| I'))(?= \w)
  tests:
    So basically, the cache is stale.: The cache is stale.
    Well water is cold.:
- name: aside
  pattern: (to be (perfectly |completely |totally )?honest( with you)?|by the way|as a matter of fact|at the end of the day(?=,)|needless
    to say|for what it's worth|believe it or not|as you can see|in other words|just to be clear|just so you know|as you (may|might|probably) (already )?know|first and foremost|in fact|long story short|to tell (you )?the truth|in all honesty|truth be told)(,|(?= I\b)|~stop)
  after: ^|[.!?,\n]|and|but|so
  notBefore: I (wrote|did|do|write)
  tests:
    By the way, we use pytest.: We use pytest.
    Sort by the way it was entered.:
- name: repetition
  category: dedup
  opens: true
  pattern: (as|like) (I|we) (already |previously )?(mentioned|said|noted|explained|discussed)( (earlier|previously|above))?,
  tests:
    As I mentioned earlier, the port is 80.: The port is 80.
- name: wrapped_request
  category: context
  pattern:
    - I( was|'m| am) (just )?(wondering|hoping) (if |whether |that )?you (could|can|would)( please| possibly| kindly)*
    - (it would be (really )?(great|nice|helpful)|I( would|'d) (really |greatly )?appreciate it) if you could( please)?
    - I( would|'d) (really )?(like|love) (for )?you to
    - I (just )?(want|need) you to
    - would it be possible for you to( please)?
    - is there any (way|chance) (that )?you (could|can)( please)?
  after: ^|[.!?,\n]|and|so|now|also
  before: ~verb
  tests:
    I was wondering if you could please fix the test.: Fix the test.
    Stop when I want you to check.:
- name: polite_question
  category: context
  opens: true
  pattern:
    - (do you think you could|(could|can|would) you( be able to)?)( please| kindly)+
    - (do you think you could|(could|can|would) you( be able to)?)(?= \w+ (~determiner|me|it|that|ahead|some)\b)
  before: ~verb
  notBefore: do|have
  tests:
    Could you please fix the test?: Fix the test?
    Can you see the file?:
    Can you read images?:
- name: at_your_convenience
  pattern: ",? ?(when(ever)? you (get|have) (a|the) (chance|moment|minute|second)|if (it's|it is|that's) not too much trouble|if you (don't|do not|wouldn't) mind)(,|(?=[.?!]))"
  tests:
    Fix the test when you get a chance.: Fix the test.
    If it's not too much trouble, fix the test.: Fix the test.
    Stop when you have a second failure.:
- name: please
  pattern:
    - (please|kindly)(?=,? (~verb|~negation|note|be|only|also|just|stop|ignore|avoid)\b),?
    - (?<=, )please(?=[.?!])
  notAfter: to|will|would|say|says|word|~negation|~determiner
  tests:
    Please do not delete it.: Do not delete it.
    Run the tests, please.: Run the tests.
    It is hard to please users.:
- name: empty_adverb
  pattern: (basically|essentially|actually|honestly|obviously|frankly|unfortunately|literally(?= just))(,|(?= \w))
  notAfter: ~negation|answer|speak|word|more|less
  notBefore: the same|identical|equal|all|no|never|zero|nothing|and|or
  tests:
    It is actually in the parser.: It is in the parser.
    They are basically the same.:
- name: wordy_phrase
  category: structural
  replacementMap:
    due to the fact that: because
    owing to the fact that: because
    for the reason that: because
    in spite of the fact that: although
    in the event that: if
    at this point in time: now
    at the present time: now
    for the time being: for now
    with regard to: about
    with regards to: about
    in regards to: about
    on the basis of: based on
    on a regular basis: regularly
    on a daily basis: daily
    a large number of: many
    a wide variety of: many
    in the near future: soon
    with respect to: about
    in an effort to: to
    so as to: to
    all of a sudden: suddenly
    for some reason: somehow
    over and over again: repeatedly
    from time to time: at times
    the vast majority of the: most of the
    on a weekly basis: weekly
    in a timely manner: promptly
    has the ability to: can
    have the ability to: can
  notAfter: to|will|~negation
  tests:
    It fails due to the fact that it is slow.: It fails because it is slow.
- name: in_order_to
  category: structural
  pattern: in order to
  replacement: to
  notAfter: them|are|is|be|(run|put|keep|sort|process|apply|execute|list|return|call)\w*( \S+){0,3}
  tests:
    We cache it in order to save time.: We cache it to save time.
    Run the migrations in order to avoid gaps.:
- name: doubled_words
  category: dedup
  replacementMap:
    end result: result
    past history: history
    exact same: same
    a little bit: a bit
    revert back: revert
    and also: and
  tests:
    Use the exact same port and also the host.: Use the same port and the host.
