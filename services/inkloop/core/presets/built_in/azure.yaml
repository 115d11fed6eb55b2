name: azure
description: Azure Document Intelligence
steps:
  read:
    engine: azure
