id: rubocop
label: RuboCop
category: build
description: Says each offence once above its places.
match:
  commands: ['rubocop|standardrb']
steps:
  - noise: source_marks
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: rubocop ok.rb
    captured: true
    input: |
      Inspecting 1 file
      .

      1 file inspected, no offenses detected
    expected: |
      Inspecting 1 file
      .

      1 file inspected, no offenses detected
  - name: a failing run
    command: rubocop tax.rb cart.rb
    fails: true
    captured: true
    input: |
      Inspecting 2 files
      CC

      Offenses:

      tax.rb:3:6: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings when you don't need string interpolation or special symbols.
      puts "tax"
           ^^^^^
      cart.rb:3:6: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings when you don't need string interpolation or special symbols.
      puts "cart"
           ^^^^^^

      2 files inspected, 2 offenses detected, 2 offenses autocorrectable
    expected: |
      Inspecting 2 files
      CC

      Offenses:

      tax.rb:3:6: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings when you don't need string interpolation or special symbols.
      puts "tax"
      cart.rb:3:6: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings when you don't need string interpolation or special symbols.
      puts "cart"

      2 files inspected, 2 offenses detected, 2 offenses autocorrectable
