id: pip
label: pip
category: package
description: Drops progress, and after a successful install the downloads that led to it.
match:
  commands: ['pip[\d.]* (?:install|download|wheel|list)']
run:
  of: pip install
  opens: '(?:Looking in (?:indexes|links): |Collecting |Requirement already satisfied: )\S.*'
  closes: 'Successfully installed \S.*'
steps:
  - drop: '(?: [━╸╺ ]{20,}+[\d.]+/[^\r\n]*\r)* [━╸╺ ]{20,}+([\d.]+)/\1 \w+ .*'
    if: 'Successfully (?:installed|downloaded|built) .*'
  - drop: ['  (?:Downloading|Using cached) \S+ \([\d.]+ \w+\)', '(?:Downloading|Using cached) \S+\.whl \([\d.]+ \w+\)', ' +(?:Installing|Getting|Preparing|Building) .*(?:: started|: finished with status .done.| \.\.\. done)']
    if: 'Successfully installed .*'
  - drop: 'Installing collected packages: .*(?=\nSuccessfully installed )'
  - replace: '(Requirement already satisfied:) (\S+) (in \S+) ((?:\(from .*\) )?\([^()\s]+\))'
    with: '\1 \2 \4 \3'
  - cut: '(?:WARNING: Location \S+ is ignored: .*\n)?(?:Collecting \S+|Processing \S+\.whl)(?: \(from .*\))?'
    as: step(s) of collecting packages, and any warnings of ignored locations in them,
    min: 3
    if: 'Successfully installed .*'
    from: standard
  - list: 'Requirement already satisfied: (?P<item>\S+ (?:\(from .*\) )?\([^()\s]+\)) in \S+'
  - list: 'Collecting (?P<item>\S+)(?: \(from .*\))?'
  - layout: tables.UNPADDED
tests:
  - name: a passing run
    command: pip install --no-cache-dir --target lib requests
    captured: true
    input: |
      Looking in indexes: https://registry.example.com/simple, file:///home/dev/wheels/simple, file:///home/dev/wheels/simple
      Looking in links: /home/dev/wheels
      Processing /home/dev/wheels/files/requests-2.34.2-py3-none-any.whl
      Collecting charset_normalizer<4,>=2 (from requests)
        Downloading charset_normalizer-3.5.3-cp311-cp311-manylinux1_x86_64.manylinux_2_28_x86_64.manylinux_2_5_x86_64.whl (263 kB)
      Collecting idna<4,>=2.5 (from requests)
        Downloading idna-3.22-py3-none-any.whl (70 kB)
      Collecting urllib3<3,>=1.26 (from requests)
        Downloading urllib3-2.8.1-py3-none-any.whl (137 kB)
      Collecting certifi>=2023.5.7 (from requests)
        Downloading certifi-2026.10.19.post1-py3-none-any.whl (134 kB)
      Installing collected packages: urllib3, idna, charset_normalizer, certifi, requests

      Successfully installed certifi-2026.10.19.post1 charset_normalizer-3.5.3 idna-3.22 requests-2.34.2 urllib3-2.8.1
    expected: |
      Looking in indexes: https://registry.example.com/simple, file:///home/dev/wheels/simple, file:///home/dev/wheels/simple
      Looking in links: /home/dev/wheels
      Processing /home/dev/wheels/files/requests-2.34.2-py3-none-any.whl
      Collecting {charset_normalizer<4,>=2 idna<4,>=2.5 urllib3<3,>=1.26 certifi>=2023.5.7} (from requests)
      Installing collected packages: urllib3, idna, charset_normalizer, certifi, requests

      Successfully installed certifi-2026.10.19.post1 charset_normalizer-3.5.3 idna-3.22 requests-2.34.2 urllib3-2.8.1
  - name: a failing run
    command: pip install --target lib2 requests==2.32.3 idna==2.0
    fails: true
    captured: true
    input: |
      Looking in indexes: https://registry.example.com/simple, file:///home/dev/wheels/simple, file:///home/dev/wheels/simple
      Looking in links: /home/dev/wheels
      Collecting requests==2.32.3
        Downloading requests-2.32.3-py3-none-any.whl (64 kB)
      Collecting idna==2.0
        Downloading idna-2.0-py2.py3-none-any.whl (61 kB)
      Collecting charset-normalizer<4,>=2 (from requests==2.32.3)
        Downloading charset_normalizer-3.5.3-cp311-cp311-manylinux1_x86_64.manylinux_2_28_x86_64.manylinux_2_5_x86_64.whl (263 kB)
      ERROR: Cannot install idna==2.0 and requests==2.32.3 because these package versions have conflicting dependencies.

      The conflict is caused by:
          The user requested idna==2.0
          requests 2.32.3 depends on idna<4 and >=2.5

      Additionally, some packages in these conflicts have no matching distributions available for your environment:
          idna

      To fix this you could try to:
      1. loosen the range of package versions you've specified
      2. remove package versions to allow pip to attempt to solve the dependency conflict

      ERROR: ResolutionImpossible: for help visit https://pip.pypa.io/en/latest/topics/dependency-resolution/#dealing-with-dependency-conflicts
    expected: |
      Looking in indexes: https://registry.example.com/simple, file:///home/dev/wheels/simple, file:///home/dev/wheels/simple
      Looking in links: /home/dev/wheels
      Collecting requests==2.32.3
        Downloading requests-2.32.3-py3-none-any.whl (64 kB)
      Collecting idna==2.0
        Downloading idna-2.0-py2.py3-none-any.whl (61 kB)
      Collecting charset-normalizer<4,>=2 (from requests==2.32.3)
        Downloading charset_normalizer-3.5.3-cp311-cp311-manylinux1_x86_64.manylinux_2_28_x86_64.manylinux_2_5_x86_64.whl (263 kB)
      ERROR: Cannot install idna==2.0 and requests==2.32.3 because these package versions have conflicting dependencies.

      The conflict is caused by:
          The user requested idna==2.0
          requests 2.32.3 depends on idna<4 and >=2.5

      Additionally, some packages in these conflicts have no matching distributions available for your environment:
          idna

      To fix this you could try to:
      1. loosen the range of package versions you've specified
      2. remove package versions to allow pip to attempt to solve the dependency conflict

      ERROR: ResolutionImpossible: for help visit https://pip.pypa.io/en/latest/topics/dependency-resolution/#dealing-with-dependency-conflicts
