negation: nicht, nichts, nie, niemals, kein\w*, ohne, kaum
opener: ich, wir, du, es, der, die, das, ein, eine, wie, warum, was, prüfe, schreibe, ändere, lösche, erstelle, führe, zeige,
  erkläre, brauche, finde, möchte, schau, mach, füge, gib, hilf, habe, bin
preposition: an, auf, aus, bei, für, gegen, hinter, in, mit, nach, neben, ohne, über, um, unter, von, vor, zu, zwischen, durch
help: (deine|Ihre|eure) (Hilfe|Unterstützung|Mühe|Zeit)
