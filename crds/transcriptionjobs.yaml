apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: transcriptionjobs.inkloop.dev
spec:
  group: inkloop.dev
  scope: Namespaced
  names:
    kind: TranscriptionJob
    plural: transcriptionjobs
    singular: transcriptionjob
    shortNames: [tj]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Pages, type: integer, jsonPath: .status.pages.total}
        - {name: Read, type: integer, jsonPath: .status.pages.read}
        - {name: Verified, type: integer, jsonPath: .status.pages.verified}
        - {name: Failed, type: integer, jsonPath: .status.pages.failed}
        - {name: USD, type: number, jsonPath: .status.spentUSD}
        - {name: Window, type: integer, jsonPath: .status.pace.window, priority: 1}
        - {name: Concurrency, type: integer, jsonPath: .status.pace.concurrency, priority: 1}
        - {name: Capped-By, type: string, jsonPath: .status.pace.cappedBy, priority: 1}
        - {name: Link, type: string, jsonPath: .status.link}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Turns scans into documents, has them read, and exports them when they are finished.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What to transcribe, and how.
              type: object
              required: [source]
              x-kubernetes-validations:
                - rule: "!has(self.source.document) || self.deletionPolicy != 'Delete'"
                  message: A job deletes only documents that it made. With source.document, use deletionPolicy Keep.
                - rule: "!has(self.source.document) || !(has(self.title) || has(self.preset) || has(self.engine))"
                  message: An existing document has its own title, preset and engine. Leave them out.
                - rule: "!has(self.title) || !has(self.source.s3) || !self.source.s3.each"
                  message: With each, documents are named after their files and folders. Leave title out.
                - rule: >-
                    (has(self.title) ? has(oldSelf.title) && self.title == oldSelf.title : !has(oldSelf.title)) &&
                    (has(self.preset) ? has(oldSelf.preset) && self.preset == oldSelf.preset : !has(oldSelf.preset)) &&
                    (has(self.engine) ? has(oldSelf.engine) && self.engine == oldSelf.engine : !has(oldSelf.engine))
                  message: The title, preset and engine cannot be changed. Make a job with another name.
              properties:
                source:
                  description: Where the scans are. Give one of url, s3 and document.
                  type: object
                  x-kubernetes-validations:
                    - rule: "[has(self.url), has(self.s3), has(self.document)].exists_one(given, given)"
                      message: Give exactly one of url, s3 and document.
                    - rule: "!(has(self.document) && has(self.secretRef))"
                      message: An existing document needs no credentials. Leave secretRef out.
                    - rule: >-
                        (has(self.url) ? has(oldSelf.url) && self.url == oldSelf.url : !has(oldSelf.url)) &&
                        (has(self.s3) ? has(oldSelf.s3) && self.s3 == oldSelf.s3 : !has(oldSelf.s3)) &&
                        (has(self.document) ? has(oldSelf.document) && self.document == oldSelf.document : !has(oldSelf.document))
                      message: The source cannot be changed, apart from its secretRef. Make another job.
                  properties:
                    url:
                      description: A PDF, image, ZIP or IIIF manifest, on a public host or one that the administrator allows.
                      type: string
                      maxLength: 4096
                      x-kubernetes-validations:
                        - rule: self.matches('^https://[^/?#@\\s]+([/?#]\\S*)?$')
                          message: An address looks like https://HOST/PATH, with no password or space in it.
                    s3:
                      description: One object of a bucket, or the PDF, JPEG and PNG files under a prefix.
                      type: object
                      required: [bucket]
                      x-kubernetes-validations:
                        - rule: has(self.key) != has(self.prefix)
                          message: Give either key or prefix. For the whole bucket, give an empty prefix.
                        - rule: "!self.each || has(self.prefix)"
                          message: each divides a prefix into documents. Give a prefix, or leave each out.
                      properties:
                        endpoint: &endpoint
                          description: The store's address. Plain HTTP works only for hosts that the administrator allows.
                          type: string
                          default: https://s3.amazonaws.com
                          maxLength: 300
                          x-kubernetes-validations:
                            - rule: self.matches('^https?://[^/?#@\\s]+/?$')
                              message: An endpoint looks like https://HOST or https://HOST:PORT, with no path.
                        region: &region
                          description: The bucket's region.
                          type: string
                          default: us-east-1
                          minLength: 1
                          maxLength: 63
                        bucket: &bucket
                          description: The bucket's name.
                          type: string
                          maxLength: 63
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9][A-Za-z0-9._-]+[A-Za-z0-9]$')
                              message: Give only the bucket's name, without s3:// or a path.
                        key: {description: One file., type: string, minLength: 1, maxLength: 1024}
                        prefix: {description: "A folder, with or without its last slash.", type: string, maxLength: 1024}
                        each:
                          description: Make one document for each PDF and each subfolder, and one for the loose images.
                          type: boolean
                          default: false
                    document:
                      description: The id of a document in the namespace's workspace.
                      type: string
                      minLength: 1
                      maxLength: 64
                    secretRef: &secretRef
                      description: >-
                        A Secret in the job's namespace that has the label inkloop.dev/credentials=true, with the keys
                        accessKeyId and secretAccessKey for S3, or authorization (the header's whole value) for a URL.
                      type: object
                      required: [name]
                      properties:
                        name:
                          description: The Secret's name.
                          type: string
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$')
                              message: Give only the name of a Secret in the job's own namespace.
                title: {description: "Default: the source's name.", type: string, minLength: 1, maxLength: 500}
                preset: {description: "Default: plain-text.", type: string, minLength: 1, maxLength: 63}
                engine: {description: "One of the server's engines. Default: local.", type: string, minLength: 1, maxLength: 63}
                budgetUSD:
                  description: The most that each document may spend. Without it, a new document has 10.
                  type: number
                  minimum: 0
                  maximum: 1000000
                mode:
                  description: >-
                    verify reads ahead of people, and finishes when they have. unattended reads every page, and
                    confirms none.
                  type: string
                  enum: [verify, unattended]
                  default: verify
                  x-kubernetes-validations:
                    - rule: oldSelf != 'unattended' || self == 'unattended'
                      message: An unattended job has already asked for every page. Suspend it to stop the reading.
                window:
                  description: N, the pages kept read ahead of each verifier. Without it, N follows the pace.
                  type: integer
                  minimum: 1
                  maximum: 100
                concurrency:
                  description: C = ceil(L / H) pages are read at once. A figure that is left out is measured.
                  type: object
                  properties:
                    readSeconds:
                      description: L, the seconds that one reading takes.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                      maximum: 86400
                    verifySeconds:
                      description: H, a person's seconds for a page.
                      type: number
                      minimum: 0
                      exclusiveMinimum: true
                      maximum: 86400
                    max:
                      description: "The most readings of one document at once. Default: 32."
                      type: integer
                      minimum: 1
                      maximum: 256
                suspend: {description: Start no more readings. Those under way finish., type: boolean, default: false}
                export:
                  description: What is written when a document is finished.
                  type: object
                  default: {}
                  properties:
                    formats:
                      description: One file is written in each format.
                      type: array
                      default: [txt]
                      minItems: 1
                      x-kubernetes-list-type: set
                      items:
                        type: string
                        enum: [txt, json, csv, xlsx, md, docx, tei, page, transkribus, alto, pdf]
                    s3:
                      description: Also write the files to a bucket, named after their sources.
                      type: object
                      required: [bucket, secretRef]
                      properties:
                        endpoint: *endpoint
                        region: *region
                        bucket: *bucket
                        prefix: {description: The folder to write to., type: string, maxLength: 500}
                        secretRef: *secretRef
                deletionPolicy:
                  description: Whether deleting the job deletes its documents, with all that people did to them.
                  type: string
                  enum: [Keep, Delete]
                  default: Keep
            status:
              description: What the operator last saw.
              type: object
              properties:
                phase:
                  description: Pending, Ingesting, Transcribing, Verifying, Suspended, BudgetStop, Exporting, Complete or Failed.
                  type: string
                observedGeneration: {description: The generation that this status describes., type: integer, format: int64}
                appliedGeneration: {description: The last generation that the documents were given., type: integer, format: int64}
                conditions:
                  description: Ready, Suspended, Complete and Failed.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
                documents:
                  description: The ids of the job's documents.
                  type: array
                  items: {type: string}
                pages:
                  description: Pages of all the documents.
                  type: object
                  properties:
                    total: {description: A file that is not yet opened counts as one., type: integer}
                    read: {description: "Transcribed, blank or verified.", type: integer}
                    verified: {description: Confirmed or corrected by a person., type: integer}
                    skipped: {type: integer}
                    blank: {type: integer}
                    failed: {type: integer}
                failedPages:
                  description: The first 20 pages that could not be split or read.
                  type: array
                  items:
                    type: object
                    properties:
                      document: {type: string}
                      number: {type: integer}
                      reason: {type: string}
                spentUSD: {description: What all the documents have spent., type: number}
                pace:
                  description: The figures in force. Of several documents, those of the unfinished one with the highest C.
                  type: object
                  properties:
                    readSeconds: {description: "L, once known.", type: number}
                    verifySeconds: {description: "H, once known.", type: number}
                    window: {description: "N.", type: integer}
                    concurrency: {description: "C.", type: integer}
                    cappedBy: {description: "What holds C below L / H: window or maximum.", type: string}
                link: {description: Where people verify., type: string}
                exports:
                  description: The first 20 files that are written.
                  type: array
                  items:
                    type: object
                    properties:
                      format: {type: string}
                      url: {description: "A lasting link, for those who are signed in.", type: string}
                      location: {description: "The copy in export.s3, as s3://BUCKET/KEY.", type: string}
                exportedHash: {description: "Stands for all that was exported, once every file is written.", type: string}
