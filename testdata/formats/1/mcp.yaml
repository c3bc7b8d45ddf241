svm: 1
serve:
  caps: [fs:.:ro]
  skills:
    parrot: {caps: [env:LANG]}
