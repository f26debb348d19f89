id: dotnet
label: dotnet
category: build
description: Counts restored projects and passing tests, and says each message once.
match:
  commands: ['dotnet|msbuild']
  patterns: [' +Determining projects to restore']
steps:
  - drop: [' +Determining projects to restore\.\.\.', 'Copyright \([Cc]\) Microsoft.*', 'Starting test execution, please wait\.\.\.']
  - fold: ' +Restored (?P<item>\S+) \(in .*\)\.'
    as: 'Restored {items}'
  - fold: ' +Passed \S.* \[[< \d]+ m?s\]'
    as: '  Passed {n} tests'
  - layout: diagnostics.group
tests:
  - name: one error in two places
    command: dotnet build
    input: |2
        Determining projects to restore...
      Cart.cs(4,9): error CS0103: The name 'fee' does not exist in the current context [Shop.csproj]
      Cart.cs(9,9): error CS0103: The name 'fee' does not exist in the current context [Shop.csproj]

      Build FAILED.
    expected: |
      error CS0103: The name 'fee' does not exist in the current context [Shop.csproj]
       at Cart.cs(4,9), Cart.cs(9,9)

      Build FAILED.
