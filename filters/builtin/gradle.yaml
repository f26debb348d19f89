id: gradle
label: Gradle
category: build
description: Lists the tasks that did no work, and drops the standing advice.
match:
  commands: ['gradlew?(?:\.bat)?']
steps:
  - drop: '\* Try:(?:\n> (?:Run with --(?:stacktrace|info|scan) |Get more help at ).*)+\n'
  - list: '> Task (?P<item>\S+) (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED)'
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a failed task
    command: ./gradlew build
    fails: true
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
      > Task {:compileJava :processResources :classes} UP-TO-DATE
      > Task :test FAILED

      * What went wrong:
      Execution failed for task ':test'.

      BUILD FAILED in 3s
  - name: nothing to do
    command: ./gradlew classes
    input: |
      > Task :compileJava UP-TO-DATE
      > Task :processResources NO-SOURCE
      > Task :classes UP-TO-DATE
      > Task :jar UP-TO-DATE

      BUILD SUCCESSFUL in 1s
    expected: |
      > Task :compileJava UP-TO-DATE
      > Task :processResources NO-SOURCE
      > Task {:classes :jar} UP-TO-DATE

      BUILD SUCCESSFUL in 1s
