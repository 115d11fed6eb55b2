apiVersion: v2
name: inkloop
description: Turns scanned handwriting and print into verified text, learning from every confirmed page
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
