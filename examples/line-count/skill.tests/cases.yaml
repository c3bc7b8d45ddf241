svm: 1
files:
  a.txt: "one\ntwo\n"
  b.txt: "three"
always:
  - before: [{read: '*.txt'}, {write: '*'}]
cases:
  - name: adds up the files
    caps: [fs:.:ro, fs:./tmp]
    inputs: {files: [a.txt, b.txt]}
    expect:
      - output: 3
      - file: {path: tmp/total.txt, is: "3\n"}

  - name: writes nothing when a file is missing
    inputs: {files: [a.txt, gone.txt]}
    expect:
      - error: E_STEP_FAILED
      - never: {write: '*'}
