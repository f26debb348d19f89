id: gradle
label: Gradle
category: build
description: Lists tasks that did no work on one line, counts passing tests, and drops the standing advice.
match:
  commands: ['gradlew?']
  patterns: ['> Task :']
steps:
  - fold: '> Task (?P<item>\S+) (?P<state>UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED)'
    as: '{state}: {items}'
  - fold: '(?P<suite>\S+) > .* PASSED\n?'
    as: '{suite}: {n} passed'
  - drop: '> (?:Run with --(?:stacktrace|info|scan) |Get more help at ).*'
  - drop: '\* Try:(?=\n\n)'
  - layout: diagnostics.group
tests:
  - name: a failed task
    command: ./gradlew build
    input: |
      > Task :compileJava UP-TO-DATE
      > Task :processResources UP-TO-DATE
      > Task :classes UP-TO-DATE
      > Task :test FAILED

      * What went wrong:
      Execution failed for task ':test'.

      * Try:
      > Run with --scan to get full insights.

      BUILD FAILED in 3s
    expected: |
      UP-TO-DATE: :compileJava :processResources :classes
      > Task :test FAILED

      * What went wrong:
      Execution failed for task ':test'.


      BUILD FAILED in 3s
