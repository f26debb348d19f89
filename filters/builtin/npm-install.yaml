id: npm-install
label: npm, pnpm and Yarn
category: package
description: Counts requests that succeeded, and drops progress and the plea for funding.
match:
  commands: ['(?:npm|pnpm|yarn|bun) (?:install|i|ci|add|update|pack|publish)']
  patterns: ['npm (?:http|warn|WARN|notice|error|ERR!) ', 'added \d+ packages?']
steps:
  - fold: 'npm http fetch GET 200 \S+/-/(?P<item>[^\s/]+)\.tgz \d+ms.*'
    as: 'npm fetched {items}'
  - fold: 'npm http (?:fetch GET (?:200|304)|cache) \S+ \d+ms.*'
    as: 'npm http: {n} requests succeeded'
  - drop: ['\d+ packages? (?:is|are) looking for funding\n +run `npm fund` for details', 'Progress: resolved \d+, .*added \d+', '\+{10,}', 'npm (?:notice|error|ERR!|warn|WARN)']
  - replace: 'npm notice ([\d.]+ ?[kM]?B) +(\S+)'
    with: '\1 \2'
  - layout: paths.fold_labelled
tests:
  - name: with requests
    command: npm install --loglevel http
    input: |
      npm http fetch GET 200 https://registry.example.com/ms 50ms (cache miss)
      npm http fetch GET 200 https://registry.example.com/qs 61ms (cache miss)
      npm http fetch GET 200 https://registry.example.com/debug 48ms (cache miss)
      npm http fetch GET 404 https://registry.example.com/shop-ui 40ms (cache skip)
      npm warn deprecated uuid@3.4.0: Please upgrade to version 7 or higher.

      added 3 packages in 1s

      1 package is looking for funding
        run `npm fund` for details
    expected: |
      npm http: 3 requests succeeded
      npm http fetch GET 404 https://registry.example.com/shop-ui 40ms (cache skip)
      npm warn deprecated uuid@3.4.0: Please upgrade to version 7 or higher.

      added 3 packages in 1s
