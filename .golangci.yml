version: "2"
linters:
  exclusions:
    rules:
      # On the host an intrinsic panics, so staticcheck takes all that follows one for dead code.
      - path: stdlib/gpu/(algo|tiles)/
        text: SA400[69]
