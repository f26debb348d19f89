id: tofu-plan
label: OpenTofu
category: infra
description: Counts refreshed resources, and joins the attributes that are known only after apply.
match:
  commands: ['tofu']
  patterns: ['OpenTofu (?:will perform|used the selected)']
steps:
  - layout: plans.compact
tests:
  - name: a replacement
    command: tofu plan
    input: |
      aws_vpc.main: Refreshing state... [id=vpc-01]
      aws_subnet.a: Refreshing state... [id=subnet-01]
      aws_instance.web: Refreshing state... [id=i-01]

        # aws_instance.web must be replaced
      -/+ resource "aws_instance" "web" {
            ~ ami           = "ami-01" -> "ami-02" # forces replacement
            + public_dns    = (known after apply)
            + public_ip     = (known after apply)
          }

      Plan: 1 to add, 0 to change, 1 to destroy.
    expected: |
      Refreshing or reading: aws_vpc.main[id=vpc-01] aws_subnet.a[id=subnet-01] aws_instance.web[id=i-01]

        # aws_instance.web must be replaced
      -/+ resource "aws_instance" "web" {
            ~ ami = "ami-01" -> "ami-02" # forces replacement
            + public_dns, public_ip = (known after apply)
          }

      Plan: 1 to add, 0 to change, 1 to destroy.
