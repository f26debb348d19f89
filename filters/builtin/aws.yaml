id: aws
label: AWS CLI
category: cloud
description: Drops the progress of transfers, and the padding of tables.
match:
  commands: ['aws']
  patterns: ['(?:upload|download): \S+ to \S']
steps:
  - drop: 'Completed [\d.]+ \w+/~?[\d.]+ \w+ \(.*\) with .* remaining(?: \(calculating\.\.\.\))?'
  - fold: 'upload: (?P<source>\S*?/)(?P<item>\S+) to (?P<target>s3://\S+/)(?P=item)'
    as: 'upload from {source} to {target}: {items}'
    per: run
  - layout: tables.squeeze
tests:
  - name: a sync
    command: aws s3 sync dist s3://shop
    input: |
      Completed 1.0 KiB/3.0 KiB (9.1 KiB/s) with 3 file(s) remaining
      upload: dist/a.js to s3://shop/a.js
      upload: dist/b.js to s3://shop/b.js
      upload: dist/c.js to s3://shop/c.js
      upload failed: dist/d.js to s3://shop/d.js An error occurred (AccessDenied)
    expected: |
      upload from dist/ to s3://shop/: a.js b.js c.js
      upload failed: dist/d.js to s3://shop/d.js An error occurred (AccessDenied)
