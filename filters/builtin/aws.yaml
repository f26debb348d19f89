id: aws
label: AWS CLI
category: cloud
description: Drops the progress of transfers.
match:
  commands: ['aws s3 (?:sync|cp|mv|rm)(?!.* -(?: |$))']
steps:
  - replace: '(?:Completed [\d.]+ \w+/~?[\d.]+ \w+ \([^()]*\) with ~?\d+ file\(s\) remaining(?: \(calculating\.\.\.\))? *[\r\n])+(\S.*)'
    with: '\1'
  - list: '(?:upload|download|copy|move|delete): (?P<item>.+)'
    min: 3
tests:
  - name: a sync
    command: aws s3 sync dist s3://shop
    fails: true
    input: |
      Completed 1.0 KiB/3.0 KiB (9.1 KiB/s) with 3 file(s) remaining
      upload: dist/a.js to s3://shop/a.js
      upload: dist/b.js to s3://shop/b.js
      upload: dist/c.js to s3://shop/c.js
      upload failed: dist/d.js to s3://shop/d.js An error occurred (AccessDenied)
    expected: |
      upload: {dist/a.js to s3://shop/a.js, dist/b.js to s3://shop/b.js, dist/c.js to s3://shop/c.js}
      upload failed: dist/d.js to s3://shop/d.js An error occurred (AccessDenied)
  - name: another sync
    command: aws s3 sync dist s3://shop
    input: "Completed 1.0 KiB/2.0 KiB (9.1 KiB/s) with 2 file(s) remaining\rupload: dist/a.js to s3://shop/a.js\n"
    expected: |
      upload: dist/a.js to s3://shop/a.js
