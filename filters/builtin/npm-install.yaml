id: npm-install
label: npm, pnpm and Yarn
category: package
description: Counts the requests that succeeded, and drops progress and the plea for funding.
match:
  commands: ['(?:npm|pnpm|yarn|bun) (?:install|i|ci|add|update|pack|publish)']
run:
  of: npm install
  opens: 'npm (?:http fetch|warn deprecated) .*'
  ends: 'added \d+ packages?.* in \S+|found 0 vulnerabilities|Run `npm audit` for details\.'
steps:
  - count: 'npm http (?:fetch GET (?:200|304)|cache) (?:\S+/-/(?P<item>[^\s/]+)\.tgz|\S+) \d+ms(?: \(cache \w+\))?'
    as: 'npm http: {n} requests succeeded. {items}'
  - drop: ['\d+ packages? (?:is|are) looking for funding\n +run `npm fund` for details', 'Progress: resolved \d+, .*added \d+(?=\nProgress: )']
  - layout: tarballs.NAMED_ONCE
  - list: 'npm http cache (?P<item>\S+ \d+ms) \(cache \w+\)'
  - list: 'npm http fetch GET \d+ https?://[^/\s]+/(?P<item>\S+ \d+ms)(?: \(cache \w+\))?'
  - list: 'npm http (?:fetch GET \d+|cache) \S+ tarball of (?P<item>\S+ \d+ms)(?: \(cache \w+\))?'
  - list: 'npm notice (?P<item>[\d.]+ ?[kM]?B +\S+)'
    min: 5
tests:
  - name: a passing run
    command: npm install --no-audit --loglevel http chalk@4
    intensity: minimal
    captured: true
    input: |
      npm http fetch GET 200 https://registry.example.com/chalk 647ms (cache updated)
      npm http fetch GET 200 https://registry.example.com/ansi-styles 84ms (cache updated)
      npm http fetch GET 200 https://registry.example.com/supports-color 107ms (cache updated)
      npm http fetch GET 200 https://registry.example.com/color-convert 115ms (cache updated)
      npm http fetch GET 200 https://registry.example.com/has-flag 93ms (cache updated)
      npm http fetch GET 200 https://registry.example.com/color-name 107ms (cache updated)
      npm http cache has-flag@https://registry.example.com/has-flag/-/has-flag-4.0.0.tgz 0ms (cache hit)
      npm http cache color-name@https://registry.example.com/color-name/-/color-name-1.1.4.tgz 0ms (cache hit)
      npm http cache color-convert@https://registry.example.com/color-convert/-/color-convert-2.0.1.tgz 0ms (cache hit)
      npm http cache supports-color@https://registry.example.com/supports-color/-/supports-color-7.2.0.tgz 0ms (cache hit)
      npm http cache ansi-styles@https://registry.example.com/ansi-styles/-/ansi-styles-4.3.0.tgz 0ms (cache hit)
      npm http cache chalk@https://registry.example.com/chalk/-/chalk-4.1.2.tgz 0ms (cache hit)

      added 6 packages in 4s
    expected: |
      npm http: 12 requests succeeded. has-flag-4.0.0 color-name-1.1.4 color-convert-2.0.1 supports-color-7.2.0 ansi-styles-4.3.0 chalk-4.1.2

      added 6 packages in 4s
  - name: a failing run
    command: npm install --no-audit chalk@99
    fails: true
    captured: true
    input: |
      npm error code ETARGET
      npm error notarget No matching version found for chalk@99.
      npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
      npm error A complete log of this run can be found in: /home/dev/.npm/_logs/2026-12-29T05_25_27_049Z-debug-0.log
    expected: |
      npm error code ETARGET
      npm error notarget No matching version found for chalk@99.
      npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
      npm error A complete log of this run can be found in: /home/dev/.npm/_logs/2026-12-29T05_25_27_049Z-debug-0.log
