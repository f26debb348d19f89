id: maven
label: Maven
category: build
description: Counts downloads, and drops empty lines, rules and the standing advice.
match:
  commands: ['mvnw?']
run:
  of: mvn
  opens: '\[INFO\] Scanning for projects\.\.\.'
  ends: '\[INFO\] -{72}|\[ERROR\] \[Help \d\] \S+'
steps:
  - drop: ['\[INFO\] ?(?:-{55,})?', 'Progress \(\d+\): .*(?<=B)(?=\n(?:Progress \(|(?:\[INFO\] )?Downloaded from ))']
  - count: '(?:\[INFO\] )?Download(?:ing|ed) from (?P<repository>\S+): \S+(?: \(.*\))?'
    as: '{n} lines on downloads from {repository}'
    if: '\[INFO\] BUILD SUCCESS'
  - drop: '\[ERROR\] (?:To see the full stack trace of the errors|Re-run Maven using the -X|For more information about the errors).*'
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a failing run
    command: mvn -B -o compile
    fails: true
    captured: true
    input: "\e[0m\e[0m[INFO] Scanning for projects...\n[INFO] ------------------------------------------------------------------------\n\
      [INFO] BUILD FAILURE\n[INFO] ------------------------------------------------------------------------\n[INFO]\
      \ Total time:  1.136 s\n[INFO] Finished at: 2026-12-29T05:24:36Z\n[INFO] ------------------------------------------------------------------------\n\
      [ERROR] The goal you specified requires a project to execute but there is no POM in this directory (/home/dev/java).\
      \ Please verify you invoked Maven from the correct directory. -> [Help 1]\n[ERROR] \n[ERROR] To see the full\
      \ stack trace of the errors, re-run Maven with the -e switch.\n[ERROR] Re-run Maven using the -X switch to\
      \ enable full debug logging.\n[ERROR] \n[ERROR] For more information about the errors and possible solutions,\
      \ please read the following articles:\n[ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MissingProjectException\n\
      \e[0m\e[0m"
    expected: |
      [INFO] Scanning for projects...
      [INFO] BUILD FAILURE
      [INFO] Total time:  1.136 s
      [INFO] Finished at: 2026-12-29T05:24:36Z
      [ERROR] The goal you specified requires a project to execute but there is no POM in this directory (/home/dev/java). Please verify you invoked Maven from the correct directory. -> [Help 1]
      [ERROR] 
      [ERROR] 
      [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MissingProjectException
  - name: a passing run
    command: mvn -B -o validate
    captured: true
    input: "\e[0m\e[0m[INFO] Scanning for projects...\n[INFO] \n[INFO] -----------------------------< shop:shop\
      \ >------------------------------\n[INFO] Building shop 1\n[INFO] --------------------------------[ jar ]---------------------------------\n\
      [INFO] ------------------------------------------------------------------------\n[INFO] BUILD SUCCESS\n[INFO]\
      \ ------------------------------------------------------------------------\n[INFO] Total time:  0.914 s\n\
      [INFO] Finished at: 2026-12-29T05:37:28Z\n[INFO] ------------------------------------------------------------------------\n\
      \e[0m\e[0m"
    expected: |
      [INFO] Scanning for projects...
      [INFO] -----------------------------< shop:shop >------------------------------
      [INFO] Building shop 1
      [INFO] --------------------------------[ jar ]---------------------------------
      [INFO] BUILD SUCCESS
      [INFO] Total time:  0.914 s
      [INFO] Finished at: 2026-12-29T05:37:28Z
