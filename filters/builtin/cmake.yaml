id: cmake
label: CMake and Ninja
category: build
description: Counts the objects built, and prints each check once, with its answer.
priority: 55
match:
  commands: ['cmake|ninja|ctest']
  patterns: ['\[ *\d+%\] Building ', '\[\d+/\d+\] Building ', '-- Configuring done']
steps:
  - replace: '-- (.+)\n-- \1 - (.+)'
    with: '-- \1 - \2'
  - fold: '-- Looking for (?P<item>.+) - found'
    as: '-- Found: {items}'
  - fold: '\[ *\d+(?:%|/\d+)\] Building (?P<language>\w+) object \S+'
    as: 'Building {n} {language} object(s)'
    per: run
  - fold: ' *Start +\d+: (?P<test>\S+)\n *\d+/\d+ Test +#\d+: (?P=test) \.* +Passed .*'
    as: '{n} test(s) passed'
tests:
  - name: a build
    command: cmake --build build
    input: |
      -- The C compiler identification is GNU 12.2.0
      -- Detecting C compiler ABI info
      -- Detecting C compiler ABI info - done
      -- Check for working C compiler: /usr/bin/cc - skipped
      -- Detecting C compile features
      -- Detecting C compile features - done
      -- Configuring done
      -- Generating done
      -- Build files have been written to: /srv/shop/build
      [ 25%] Building C object CMakeFiles/shop.dir/a.c.o
      [ 50%] Building C object CMakeFiles/shop.dir/b.c.o
      [ 75%] Building C object CMakeFiles/shop.dir/c.c.o
      [100%] Linking C static library libshop.a
      [100%] Built target shop
    expected: |
      -- The C compiler identification is GNU 12.2.0
      -- Detecting C compiler ABI info - done
      -- Check for working C compiler: /usr/bin/cc - skipped
      -- Detecting C compile features - done
      -- Configuring done
      -- Generating done
      -- Build files have been written to: /srv/shop/build
      Building 3 C objects
      [100%] Linking C static library libshop.a
      [100%] Built target shop
