negation: not, never, no, cannot, without, hardly, \w+n't, dont, cant, isnt
verb: add, adjust, analy[sz]e, build, change, check, clean, commit, compare, confirm, continue, convert, create, debug,
  delete, describe, do, draft, double-check, ensure, explain, figure, find, fix, generate, give, go, have, help, implement,
  improve, install, investigate, keep, let, list, look, make, merge, move, open, point, provide, push, put, read,
  refactor, remove, rename, replace, review, rewrite, run, send, set, share, show, suggest, summari[sz]e, take, tell, test,
  try, update, use, verify, walk, write
opener: ~verb, when, is, new, not, stuck, changed, added, fixed, updated, managed,
  the, this, that, these, those, it, it's, we, we're, you, there, there's, what, why, how, my, our, here,
  now, also, problem, issue, reason, been, trying, getting, working, using, tried, noticed, need, want, wanted, already, seems, note
preposition: to, of, in, on, at, by, for, from, with, into, as, than, over, per, about, via, plus, minus, times
linking: is, are, was, were, be, has, have, had, does, did, will, can, should, must, may, would, could, equals, and, or,
  but, then, if, vs, versus, not, that, which, when, while, else, so, unless
determiner: the, a, an, this, these, those, my, our, your, their, its
subject: I, we, you, they, he, she, it, there
state: empty, slow, fast, wrong, correct, broken, ready, available, fine, good, bad, safe, stale, valid, invalid, null,
  true, false, missing, open, too, able, done, large, small, new, old, useful, stuck, unclear,
  responsible, similar, different, necessary, optional, possible, simple, easy, hard, enabled, disabled,
  required, deprecated, defined, undefined, installed, unused, unchanged, outdated
count: two, three, four, five, six, seven, eight, nine, ten, \d+
doing: (?!(\w*thing|string|during|spring|ping|king|ring|wing)\b)[a-z]+ing
past: (?!(\w*eed|embed|shed|shred)\b)[a-z]{2}[a-z]+ed, made, found, ran, wrote, saw, got, went, took, built, sent
help: (all (of )?)?(your|the) (help|time|assistance|patience|support|effort|(quick |detailed )?(reply|response|answer|explanation))
