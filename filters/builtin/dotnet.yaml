id: dotnet
label: dotnet
category: build
description: Drops standing lines, and says each message once above its places.
match:
  commands: ['dotnet (?:build|restore|test|publish)|msbuild']
steps:
  - drop: [' +Determining projects to restore\.\.\.', 'Copyright \([Cc]\) Microsoft.*', 'Starting test execution, please wait\.\.\.']
    until: '  Failed .*'
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: one error in two places
    command: dotnet build
    fails: true
    input: |2
        Determining projects to restore...
      Cart.cs(4,9): error CS0103: The name 'fee' does not exist in the current context [Shop.csproj]
      Cart.cs(9,9): error CS0103: The name 'fee' does not exist in the current context [Shop.csproj]

      Build FAILED.
    expected: |
      error CS0103: The name 'fee' does not exist in the current context [Shop.csproj]
       at Cart.cs(4,9), Cart.cs(9,9)

      Build FAILED.
  - name: a build
    command: dotnet build
    input: |2
        Determining projects to restore...
        All projects are up-to-date for restore.

      Build succeeded.
    expected: |2
        All projects are up-to-date for restore.

      Build succeeded.
