id: composer
label: Composer
category: package
description: Lists the packages on one line.
match:
  commands: ['composer']
steps:
  - drop: [' *\d+/\d+ \[[=>-]+\] +\d+%', '\d+ packages? you are using (?:is|are) looking for funding\.', 'Use the `composer fund` command.*']
  - fold: '  - Downloading \S+ \(\S+\)'
    as: 'Downloading {n} packages'
  - fold: '  - (?P<verb>Installing|Locking|Upgrading|Removing) (?P<package>\S+) \((?P<version>[^()]+)\)(?:: Extracting archive)?'
    each: '{package} {version}'
    as: '{verb} {items}'
    per: run
tests:
  - name: an install
    command: composer install
    input: |2
        - Installing psr/log (3.0.0): Extracting archive
        - Installing psr/clock (1.0.0): Extracting archive
        - Installing monolog/monolog (3.6.0): Extracting archive
       3/3 [============================] 100%
      Generating autoload files
    expected: |
      Installing psr/log 3.0.0, psr/clock 1.0.0, monolog/monolog 3.6.0
      Generating autoload files
