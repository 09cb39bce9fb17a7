repo:
  namespace: gridstride
  api: v2.0
