id: composer
label: Composer
category: package
description: Drops progress, and lists the packages.
match:
  commands: ['composer (?:install|update|require|remove)']
steps:
  - drop: [' *\d+/\d+ \[[=>-]+\] +\d+%(?=\n *\d+/\d+ \[)', '\d+ packages? you are using (?:is|are) looking for funding\.', 'Use the `composer fund` command.*']
  - list: '  - (?:Downloading|Installing|Locking|Upgrading|Removing) (?P<item>\S+ \([^()]+\))(?:: Extracting archive)?'
tests:
  - name: a passing run
    command: composer install
    captured: true
    input: |
      Composer is operating significantly slower than normal because you do not have the PHP curl extension enabled.
      No composer.lock file present. Updating dependencies to latest instead of installing from lock file. See https://getcomposer.org/install for more information.
      Loading composer repositories with package information
      Updating dependencies
      Lock file operations: 3 installs, 0 updates, 0 removals
        - Locking shop/cart (1.0.0)
        - Locking shop/stock (1.0.0)
        - Locking shop/tax (1.0.0)
      Writing lock file
      Installing dependencies from lock file (including require-dev)
      Package operations: 3 installs, 0 updates, 0 removals
          0 [>---------------------------]    0 [->--------------------------]
        - Installing shop/cart (1.0.0): Symlinking from libs/cart
        - Installing shop/stock (1.0.0): Symlinking from libs/stock
        - Installing shop/tax (1.0.0): Symlinking from libs/tax
          0 [>---------------------------]    0 [->--------------------------]
      Generating autoload files
    expected: |
      Composer is operating significantly slower than normal because you do not have the PHP curl extension enabled.
      No composer.lock file present. Updating dependencies to latest instead of installing from lock file. See https://getcomposer.org/install for more information.
      Loading composer repositories with package information
      Updating dependencies
      Lock file operations: 3 installs, 0 updates, 0 removals
        - Locking {shop/cart (1.0.0), shop/stock (1.0.0), shop/tax (1.0.0)}
      Writing lock file
      Installing dependencies from lock file (including require-dev)
      Package operations: 3 installs, 0 updates, 0 removals
          0 [>---------------------------]    0 [->--------------------------]
        - Installing shop/cart (1.0.0): Symlinking from libs/cart
        - Installing shop/stock (1.0.0): Symlinking from libs/stock
        - Installing shop/tax (1.0.0): Symlinking from libs/tax
          0 [>---------------------------]    0 [->--------------------------]
      Generating autoload files
  - name: a failing run
    command: composer require shop/tax:2.0
    fails: true
    captured: true
    input: |
      The "2.0" constraint for "shop/tax" appears too strict and will likely not match what you want. See https://getcomposer.org/constraints
      ./composer.json has been updated
      Running composer update shop/tax
      Loading composer repositories with package information
      Updating dependencies
      Your requirements could not be resolved to an installable set of packages.

        Problem 1
          - Root composer.json requires shop/tax 2.0, found shop/tax[1.0.0] but it does not match the constraint.

      Use the option --with-all-dependencies (-W) to allow upgrades, downgrades and removals for packages currently locked to specific versions.

      Installation failed, reverting ./composer.json and ./composer.lock to their original content.
    expected: |
      The "2.0" constraint for "shop/tax" appears too strict and will likely not match what you want. See https://getcomposer.org/constraints
      ./composer.json has been updated
      Running composer update shop/tax
      Loading composer repositories with package information
      Updating dependencies
      Your requirements could not be resolved to an installable set of packages.

        Problem 1
          - Root composer.json requires shop/tax 2.0, found shop/tax[1.0.0] but it does not match the constraint.

      Use the option --with-all-dependencies (-W) to allow upgrades, downgrades and removals for packages currently locked to specific versions.

      Installation failed, reverting ./composer.json and ./composer.lock to their original content.
