id: kubectl
label: kubectl and Helm
category: infra
description: Removes the padding of a table.
match:
  commands: ['(?:kubectl|oc)(?: -n \S+| --[\w-]+=\S+)* (?:get|top)|helm (?:list|ls)']
relays: true
steps:
  - layout: tables.UNPADDED
tests:
  - name: pods
    command: kubectl get pods
    input: |
      NAME                    READY   STATUS             RESTARTS      AGE
      web-6d4cf56db6-2xkqp    1/1     Running            0             2d
      web-6d4cf56db6-9fjw4    1/1     Running            0             2d
      worker-7b9c8d5f-lm2zt   0/1     CrashLoopBackOff   14 (2m ago)   51m
    expected: |
      NAME|READY|STATUS|RESTARTS|AGE
      web-6d4cf56db6-2xkqp|1/1|Running|0|2d
      web-6d4cf56db6-9fjw4|1/1|Running|0|2d
      worker-7b9c8d5f-lm2zt|0/1|CrashLoopBackOff|14 (2m ago)|51m
  - name: no pod
    command: kubectl get pod web
    fails: true
    input: |
      Error from server (NotFound): pods "web" not found
    expected: |
      Error from server (NotFound): pods "web" not found
