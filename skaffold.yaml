apiVersion: skaffold/v4beta13
kind: Config
metadata:
  name: inkloop
build:
  artifacts:
    - image: inkloop
      docker:
        dockerfile: Dockerfile
deploy:
  helm:
    releases:
      - name: inkloop
        chartPath: charts/inkloop
        namespace: inkloop
        createNamespace: true
        setValueTemplates:
          image: "{{.IMAGE_FULLY_QUALIFIED_inkloop}}"
portForward:
  - resourceType: service
    resourceName: inkloop-gateway
    namespace: inkloop
    port: 8750
    localPort: 8750
