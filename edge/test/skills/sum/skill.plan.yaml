svm: 1
inputs:
  numbers: {type: array, items: integer}
steps:
  - id: total
    set: sum(numbers)
output: '{"total": total, "count": len(numbers)}'
