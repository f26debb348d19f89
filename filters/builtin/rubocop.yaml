id: rubocop
label: RuboCop
category: build
description: Says each offence once above its places.
match:
  commands: ['rubocop|standardrb']
  patterns: ['\d+ files? inspected, ']
steps:
  - replace: '(Inspecting \d+ files?)\n[.CWEFR]+'
    with: '\1'
  - layout: diagnostics.group
tests:
  - name: one offence in two places
    command: rubocop
    input: |
      Inspecting 3 files
      .CC

      Offenses:

      app/cart.rb:3:8: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings.
        puts "cart"
             ^^^^^^
      app/tax.rb:9:8: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings.
        puts "tax"
             ^^^^^

      3 files inspected, 2 offenses detected
    expected: |
      Inspecting 3 files

      Offenses:

      C: [Correctable] Style/StringLiterals: Prefer single-quoted strings.
       at app/cart.rb:3:8
        puts "cart"
       at app/tax.rb:9:8
        puts "tax"

      3 files inspected, 2 offenses detected
