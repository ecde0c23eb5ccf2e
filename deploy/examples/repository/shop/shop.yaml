apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
data:
  greeting: Welcome
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 2
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
      - name: web
        image: registry.example.com/shop:1.0
        envFrom:
        - configMapRef: {name: shop}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
spec:
  selector: {app: shop}
  ports:
  - {port: 80, targetPort: 8080}
