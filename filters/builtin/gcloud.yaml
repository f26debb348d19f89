id: gcloud
label: Google Cloud CLI
category: cloud
description: Shortens rows of dots, and removes the padding of tables.
match:
  commands: ['gcloud|gsutil']
  patterns: ['ERROR: \(gcloud\.']
steps:
  - replace: '([^.\n].*?)\.{4,}+(done\.?|failed\.?)'
    with: '\1...\2'
  - layout: tables.squeeze
tests:
  - name: a failed deployment
    command: gcloud run deploy shop
    input: |
      Setting IAM Policy..........................done
      Creating Revision..............................................failed
      ERROR: (gcloud.run.deploy) The container failed to listen on PORT=8080.
    expected: |
      Setting IAM Policy...done
      Creating Revision...failed
      ERROR: (gcloud.run.deploy) The container failed to listen on PORT=8080.
