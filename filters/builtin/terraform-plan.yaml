id: terraform-plan
label: Terraform
category: infra
description: Drops progress and the standing note, and lists the attributes that are known only after apply.
match:
  commands: ['(?:terraform|terragrunt) (?:plan|apply|destroy)']
steps:
  - drop: ['(\S+): Still \w+\.\.\. \[.*elapsed\](?=(?:\n.*+){0,20}?\n\1: )', '─{20,}\n\nNote: You didn.t use the -out option.*(?:\n.*(?:exactly these actions|now\.).*)*']
  - replace: '( +[-+~] \w+)  += (.*)'
    with: '\1 = \2'
    unless: '.*<<-?[A-Z]+.*'
  - cutter: listings.attributes
    renderer: true
  - list: ' +\+ (?P<item>\w+) = \(known after apply\)'
tests:
  - name: a passing run
    command: CHECKPOINT_DISABLE=1 terraform plan -no-color
    captured: true
    input: |
      There are some problems with the CLI configuration:
      ╷
      │ Warning: Unable to open CLI configuration file
      │
      │ The CLI configuration file at "/home/dev/.terraformrc" does not exist.
      ╵


      Terraform used the selected providers to generate the following execution
      plan. Resource actions are indicated with the following symbols:
        + create

      Terraform will perform the following actions:

        # terraform_data.cart will be created
        + resource "terraform_data" "cart" {
            + id     = (known after apply)
            + input  = "cart"
            + output = (known after apply)
          }

        # terraform_data.tax will be created
        + resource "terraform_data" "tax" {
            + id     = (known after apply)
            + input  = "tax"
            + output = (known after apply)
          }

      Plan: 2 to add, 0 to change, 0 to destroy.

      ─────────────────────────────────────────────────────────────────────────────

      Note: You didn't use the -out option to save this plan, so Terraform can't
      guarantee to take exactly these actions if you run "terraform apply" now.
    expected: |
      There are some problems with the CLI configuration:
      ╷
      │ Warning: Unable to open CLI configuration file
      │
      │ The CLI configuration file at "/home/dev/.terraformrc" does not exist.
      ╵


      Terraform used the selected providers to generate the following execution
      plan. Resource actions are indicated with the following symbols:
        + create

      Terraform will perform the following actions:

        # terraform_data.cart will be created
        + resource "terraform_data" "cart" {
            + id = (known after apply)
            + input = "cart"
            + output = (known after apply)
          }

        # terraform_data.tax will be created
        + resource "terraform_data" "tax" {
            + id = (known after apply)
            + input = "tax"
            + output = (known after apply)
          }

      Plan: 2 to add, 0 to change, 0 to destroy.
  - name: a failing run
    command: CHECKPOINT_DISABLE=1 terraform plan -no-color
    fails: true
    captured: true
    input: |
      There are some problems with the CLI configuration:
      ╷
      │ Warning: Unable to open CLI configuration file
      │
      │ The CLI configuration file at "/home/dev/.terraformrc" does not exist.
      ╵


      Error: Reference to undeclared input variable

        on main.tf line 2, in output "a":
         2:   value = var.missing

      An input variable with the name "missing" has not been declared. This
      variable can be declared with a variable "missing" {} block.
    expected: |
      There are some problems with the CLI configuration:
      ╷
      │ Warning: Unable to open CLI configuration file
      │
      │ The CLI configuration file at "/home/dev/.terraformrc" does not exist.
      ╵


      Error: Reference to undeclared input variable

        on main.tf line 2, in output "a":
         2:   value = var.missing

      An input variable with the name "missing" has not been declared. This
      variable can be declared with a variable "missing" {} block.
  - name: the renderer
    command: CHECKPOINT_DISABLE=1 terraform plan -no-color
    captured: true
    intensity: standard
    renderers: true
    input: |
      There are some problems with the CLI configuration:
      ╷
      │ Warning: Unable to open CLI configuration file
      │
      │ The CLI configuration file at "/home/dev/.terraformrc" does not exist.
      ╵


      Terraform used the selected providers to generate the following execution
      plan. Resource actions are indicated with the following symbols:
        + create

      Terraform will perform the following actions:

        # terraform_data.cart will be created
        + resource "terraform_data" "cart" {
            + id     = (known after apply)
            + input  = "cart"
            + output = (known after apply)
          }

        # terraform_data.tax will be created
        + resource "terraform_data" "tax" {
            + id     = (known after apply)
            + input  = "tax"
            + output = (known after apply)
          }

      Plan: 2 to add, 0 to change, 0 to destroy.

      ─────────────────────────────────────────────────────────────────────────────

      Note: You didn't use the -out option to save this plan, so Terraform can't
      guarantee to take exactly these actions if you run "terraform apply" now.
    expected: |
      There are some problems with the CLI configuration:
      ╷
      │ Warning: Unable to open CLI configuration file
      │
      │ The CLI configuration file at "/home/dev/.terraformrc" does not exist.
      ╵


      Terraform used the selected providers to generate the following execution
      plan. Resource actions are indicated with the following symbols:
        + create

      Terraform will perform the following actions:

        # terraform_data.cart will be created
      [5 lines of attributes omitted]

        # terraform_data.tax will be created
      [5 lines of attributes omitted]

      Plan: 2 to add, 0 to change, 0 to destroy.
