repo:
  namespace: fabmark
  api: v2.0
