id: turbo
label: Turborepo
category: build
description: Says a task's name once above its lines.
match:
  commands: ['turbo']
steps:
  - layout: repeats.LOG
tests:
  - name: a passing run
    command: turbo run build
    captured: true
    input: |2+
       WARNING  No locally installed `turbo` found in your repository. Using globally installed version (2.11.14). Using a specified version in your repository will result in more predictable behavior.

         • turbo 2.11.14
         • Packages in scope: @shop/storefront
         • Running build in 1 package
         • Remote caching disabled

      @shop/storefront:build: cache miss, executing 3c7a0623537039a8
      @shop/storefront:build: 
      @shop/storefront:build: > build
      @shop/storefront:build: > for p in home cart till help news terms jobs; do echo built page $p; done
      @shop/storefront:build: 
      @shop/storefront:build: built page home
      @shop/storefront:build: built page cart
      @shop/storefront:build: built page till
      @shop/storefront:build: built page help
      @shop/storefront:build: built page news
      @shop/storefront:build: built page terms
      @shop/storefront:build: built page jobs

       Tasks:    1 successful, 1 total
      Cached:    0 cached, 1 total
        Time:    575ms 

    expected: |2
       WARNING  No locally installed `turbo` found in your repository. Using globally installed version (2.11.14). Using a specified version in your repository will result in more predictable behavior.

         • turbo 2.11.14
         • Packages in scope: @shop/storefront
         • Running build in 1 package
         • Remote caching disabled

      @shop/storefront:build: cache miss, executing 3c7a0623537039a8
      @shop/storefront:build: 
      @shop/storefront:build: > build
      @shop/storefront:build: > for p in home cart till help news terms jobs; do echo built page $p; done
      @shop/storefront:build: 
      [the next 7 lines start with "@shop/storefront:build: built page "]
      home
      cart
      till
      help
      news
      terms
      jobs

       Tasks:    1 successful, 1 total
      Cached:    0 cached, 1 total
        Time:    575ms 
  - name: a failing run
    command: turbo run lint
    fails: true
    captured: true
    input: |2
       WARNING  No locally installed `turbo` found in your repository. Using globally installed version (2.11.14). Using a specified version in your repository will result in more predictable behavior.

         • turbo 2.11.14
         • Packages in scope: @shop/storefront
         • Running lint in 1 package
         • Remote caching disabled

      @shop/storefront:lint: cache miss, executing edd4d622a544eb70
      @shop/storefront:lint: 
      @shop/storefront:lint: > lint
      @shop/storefront:lint: > echo error: unused import; exit 1
      @shop/storefront:lint: 
      @shop/storefront:lint: error: unused import
      @shop/storefront:lint: npm error Lifecycle script `lint` failed with error:
      @shop/storefront:lint: npm error code 1
      @shop/storefront:lint: npm error path /home/dev/mono/p/store
      @shop/storefront:lint: npm error workspace @shop/storefront
      @shop/storefront:lint: npm error location /home/dev/mono/p/store
      @shop/storefront:lint: npm error command failed
      @shop/storefront:lint: npm error command sh -c echo error: unused import; exit 1
      @shop/storefront#lint:  ERROR  command (/home/dev/mono/p/store) /usr/bin/npm run lint exited (1)

       Tasks:    0 successful, 1 total
      Cached:    0 cached, 1 total
        Time:    555ms 
      Failed:    @shop/storefront#lint

       ERROR  run failed: command  exited (1)
    expected: |2
       WARNING  No locally installed `turbo` found in your repository. Using globally installed version (2.11.14). Using a specified version in your repository will result in more predictable behavior.

         • turbo 2.11.14
         • Packages in scope: @shop/storefront
         • Running lint in 1 package
         • Remote caching disabled

      @shop/storefront:lint: cache miss, executing edd4d622a544eb70
      @shop/storefront:lint: 
      @shop/storefront:lint: > lint
      @shop/storefront:lint: > echo error: unused import; exit 1
      @shop/storefront:lint: 
      @shop/storefront:lint: error: unused import
      @shop/storefront:lint: npm error Lifecycle script `lint` failed with error:
      @shop/storefront:lint: npm error code 1
      @shop/storefront:lint: npm error path /home/dev/mono/p/store
      @shop/storefront:lint: npm error workspace @shop/storefront
      @shop/storefront:lint: npm error location /home/dev/mono/p/store
      @shop/storefront:lint: npm error command failed
      @shop/storefront:lint: npm error command sh -c echo error: unused import; exit 1
      @shop/storefront#lint:  ERROR  command (/home/dev/mono/p/store) /usr/bin/npm run lint exited (1)

       Tasks:    0 successful, 1 total
      Cached:    0 cached, 1 total
        Time:    555ms 
      Failed:    @shop/storefront#lint

       ERROR  run failed: command  exited (1)
