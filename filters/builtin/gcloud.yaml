id: gcloud
label: Google Cloud CLI
category: cloud
description: Shortens rows of dots, and removes the padding of a table.
match:
  commands: ['gcloud']
relays: true
steps:
  - replace: '([A-Z][\w ]*+)\.{4,}+(done\.?|failed\.?)'
    with: '\1...\2'
  - layout: tables.UNPADDED
tests:
  - name: a failed deployment
    command: gcloud run deploy shop
    fails: true
    input: |
      Setting IAM Policy..........................done
      Creating Revision..............................................failed
      ERROR: (gcloud.run.deploy) The container failed to listen on PORT=8080.
    expected: |
      Setting IAM Policy...done
      Creating Revision...failed
      ERROR: (gcloud.run.deploy) The container failed to listen on PORT=8080.
  - name: a table
    command: gcloud compute instances list
    input: |
      NAME    ZONE            EXTERNAL_IP   STATUS
      web     europe-west1-b  203.0.113.7   RUNNING
      db      europe-west1-b                RUNNING
      worker  europe-west1-c                TERMINATED
    expected: |
      NAME|ZONE|EXTERNAL_IP|STATUS
      web|europe-west1-b|203.0.113.7|RUNNING
      db|europe-west1-b||RUNNING
      worker|europe-west1-c||TERMINATED
