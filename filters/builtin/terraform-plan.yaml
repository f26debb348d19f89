id: terraform-plan
label: Terraform
category: infra
description: Counts refreshed resources, and joins the attributes that are known only after apply.
match:
  commands: ['terraform|terragrunt']
  patterns: ['Terraform (?:will perform|used the selected)']
steps:
  - layout: plans.compact
tests:
  - name: a plan, in colour
    command: terraform plan
    input: "\n\
      Terraform used the selected providers to generate the following execution\n\
      plan. Resource actions are indicated with the following symbols:\n\
      \  \e[32m+\e[0m create\e[0m\n\
      \n\
      Terraform will perform the following actions:\n\
      \n\
      \e[1m  # terraform_data.a\e[0m will be created\n\
      \e[0m  \e[32m+\e[0m\e[0m resource \"terraform_data\" \"a\" {\n\
      \      \e[32m+\e[0m\e[0m id     = (known after apply)\n\
      \      \e[32m+\e[0m\e[0m input  = \"x\"\n\
      \      \e[32m+\e[0m\e[0m output = (known after apply)\n\
      \    }\n\
      \n\
      \e[1mPlan:\e[0m 1 to add, 0 to change, 0 to destroy.\n\
      \e[0m\e[90m\n\
      ─────────────────────────────────────────────────────────────────────────────\e[0m\n\
      \n\
      Note: You didn't use the -out option to save this plan, so Terraform can't\n\
      guarantee to take exactly these actions if you run \"terraform apply\" now.\n\
      "
    expected: |
      Terraform used the selected providers to generate the following execution
      plan. Resource actions are indicated with the following symbols:
        + create

      Terraform will perform the following actions:

        # terraform_data.a will be created
        + resource "terraform_data" "a" {
            + id = (known after apply)
            + input = "x"
            + output = (known after apply)
          }

      Plan: 1 to add, 0 to change, 0 to destroy.
  - name: its summary alone
    command: terraform plan
    intensity: standard
    renderers: true
    input: "\n\
      Terraform used the selected providers to generate the following execution\n\
      plan. Resource actions are indicated with the following symbols:\n\
      \  \e[32m+\e[0m create\e[0m\n\
      \n\
      Terraform will perform the following actions:\n\
      \n\
      \e[1m  # terraform_data.a\e[0m will be created\n\
      \e[0m  \e[32m+\e[0m\e[0m resource \"terraform_data\" \"a\" {\n\
      \      \e[32m+\e[0m\e[0m id     = (known after apply)\n\
      \      \e[32m+\e[0m\e[0m input  = \"x\"\n\
      \      \e[32m+\e[0m\e[0m output = (known after apply)\n\
      \    }\n\
      \n\
      \e[1mPlan:\e[0m 1 to add, 0 to change, 0 to destroy.\n\
      \e[0m\e[90m\n\
      ─────────────────────────────────────────────────────────────────────────────\e[0m\n\
      \n\
      Note: You didn't use the -out option to save this plan, so Terraform can't\n\
      guarantee to take exactly these actions if you run \"terraform apply\" now.\n\
      "
    expected: |
      Terraform used the selected providers to generate the following execution
      plan. Resource actions are indicated with the following symbols:
        + create

      Terraform will perform the following actions:

        # terraform_data.a will be created
      [5 lines of attributes omitted]

      Plan: 1 to add, 0 to change, 0 to destroy.
