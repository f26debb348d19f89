id: cmake
label: CMake and Ninja
category: build
description: Counts the objects built, and prints each check once, with its answer.
match:
  commands: ['cmake|ninja']
run:
  of: cmake
  opens: '-- The \w+ compiler identification is .*|\[ *\d+%\] Building \w+ object .*'
  ends: '\[100%\] Built target \S+|-- Build files have been written to: .*'
steps:
  - replace: '-- (.+)\n-- \1 - (.+)'
    with: '-- \1 - \2'
  # An object's line stays if a message follows it.
  - count: '\[ *\d+(?:%|/\d+)\] Building (?P<language>\w+) object \S+(?=\n\[ *\d+[%/])'
    as: 'Building {n} {language} objects'
  - noise: source_marks
  - list: '-- Looking for (?P<item>.+) - found'
  - cutter: diagnostics.common
  - layout: diagnostics.BY_MESSAGE
tests:
  - name: a passing run
    command: cmake -S . -B build && cmake --build build
    captured: true
    input: |
      -- The C compiler identification is GNU 12.2.0
      -- Detecting C compiler ABI info
      -- Detecting C compiler ABI info - done
      -- Check for working C compiler: /usr/bin/cc - skipped
      -- Detecting C compile features
      -- Detecting C compile features - done
      -- Configuring done
      -- Generating done
      -- Build files have been written to: /home/dev/c/build
      [ 20%] Building C object CMakeFiles/shop.dir/tax.c.o
      [ 40%] Building C object CMakeFiles/shop.dir/cart.c.o
      [ 60%] Building C object CMakeFiles/shop.dir/stock.c.o
      [ 80%] Building C object CMakeFiles/shop.dir/price.c.o
      [100%] Linking C static library libshop.a
      [100%] Built target shop
    expected: |
      -- The C compiler identification is GNU 12.2.0
      -- Detecting C compiler ABI info - done
      -- Check for working C compiler: /usr/bin/cc - skipped
      -- Detecting C compile features - done
      -- Configuring done
      -- Generating done
      -- Build files have been written to: /home/dev/c/build
      Building 4 C objects
      [100%] Linking C static library libshop.a
      [100%] Built target shop
  - name: a failing run
    command: cmake --build build --target broken
    fails: true
    captured: true
    input: |
      [ 20%] Building C object CMakeFiles/broken.dir/tax.c.o
      [ 40%] Building C object CMakeFiles/broken.dir/cart.c.o
      [ 60%] Building C object CMakeFiles/broken.dir/stock.c.o
      [ 80%] Building C object CMakeFiles/broken.dir/bad.c.o
      /home/dev/c/bad.c: In function ‘f’:
      /home/dev/c/bad.c:3:12: error: ‘missing’ undeclared (first use in this function)
          3 |     return missing;
            |            ^~~~~~~
      /home/dev/c/bad.c:3:12: note: each undeclared identifier is reported only once for each function it appears in
      gmake[3]: *** [CMakeFiles/broken.dir/build.make:118: CMakeFiles/broken.dir/bad.c.o] Error 1
      gmake[2]: *** [CMakeFiles/Makefile2:110: CMakeFiles/broken.dir/all] Error 2
      gmake[1]: *** [CMakeFiles/Makefile2:117: CMakeFiles/broken.dir/rule] Error 2
      gmake: *** [Makefile:137: broken] Error 2
    expected: |
      Building 3 C objects
      [ 80%] Building C object CMakeFiles/broken.dir/bad.c.o
      /home/dev/c/bad.c: In function ‘f’:
      /home/dev/c/bad.c:3:12: error: ‘missing’ undeclared (first use in this function)
          3 |     return missing;
      /home/dev/c/bad.c:3:12: note: each undeclared identifier is reported only once for each function it appears in
      gmake[3]: *** [CMakeFiles/broken.dir/build.make:118: CMakeFiles/broken.dir/bad.c.o] Error 1
      gmake[2]: *** [CMakeFiles/Makefile2:110: CMakeFiles/broken.dir/all] Error 2
      gmake[1]: *** [CMakeFiles/Makefile2:117: CMakeFiles/broken.dir/rule] Error 2
      gmake: *** [Makefile:137: broken] Error 2
