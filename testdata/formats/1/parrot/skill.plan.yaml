svm: 1
inputs:
  review: {type: boolean, default: false}
steps:
  - id: said
    from: Print the word that the task names
    agent: Print the word that the task names, and give what was printed.
  - id: checked
    if: review
    confirm: Was that the word?
output: said
