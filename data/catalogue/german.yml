# The 42 german models of the benchmark. ../README.md explains the fields and gives the credit.

GC-XGB1:
  family: XGB
  origin: kaggle
  kernel: predicting-credit-risk-model-pipeline
  inputs: {encoding: onehot}
  estimator: {class: XGBClassifier}

GC-XGB2:
  family: XGB
  origin: kaggle
  kernel: credit-risk-evaluation
  inputs: {encoding: onehot, scaled: true}
  estimator: {class: XGBClassifier}

GC-XGB3:
  family: XGB
  origin: kaggle
  kernel: bank-credit-data-clustering-modelling
  original_quirks: [bad credit was the favourable label]
  inputs: {encoding: ordinal, drop: [housing]}
  estimator: {class: XGBClassifier}

GC-XGB4:
  family: XGB
  origin: kaggle
  kernel: credit-risk-modelling-german-data
  inputs: {encoding: onehot}
  estimator: {class: XGBClassifier, n_estimators: 150, learning_rate: 0.19, max_depth: 8, subsample: 0.8}

GC-XGB5:
  family: XGB
  origin: kaggle
  kernel: predicting-credit-risk-model-pipeline-60deb1
  inputs: {encoding: onehot}
  estimator: {class: XGBClassifier}

GC-XGB6:
  family: XGB
  origin: kaggle
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator: {class: XGBClassifier}

GC-ADB1:
  family: ADB
  origin: authors
  kernel: predicting-credit-risk-model-pipeline
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

GC-ADB2:
  family: ADB
  origin: authors
  kernel: credit-risk-evaluation
  inputs: {encoding: onehot, scaled: true}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

GC-ADB3:
  family: ADB
  origin: authors
  kernel: bank-credit-data-clustering-modelling
  original_quirks: [bad credit was the favourable label]
  inputs: {encoding: ordinal}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

GC-ADB4:
  family: ADB
  origin: authors
  kernel: credit-risk-modelling-german-data
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 150}

GC-ADB5:
  family: ADB
  origin: authors
  kernel: predicting-credit-risk-model-pipeline-60deb1
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

GC-ADB6:
  family: ADB
  origin: authors
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

GC-GBC1:
  family: GBC
  origin: authors
  kernel: predicting-credit-risk-model-pipeline
  inputs: {encoding: onehot}
  estimator: {class: GradientBoostingClassifier}

GC-GBC2:
  family: GBC
  origin: authors
  kernel: credit-risk-evaluation
  inputs: {encoding: onehot, scaled: true}
  estimator: {class: GradientBoostingClassifier}

GC-GBC3:
  family: GBC
  origin: authors
  kernel: bank-credit-data-clustering-modelling
  original_quirks: [bad credit was the favourable label]
  inputs: {encoding: ordinal}
  estimator: {class: GradientBoostingClassifier}

GC-GBC4:
  family: GBC
  origin: authors
  kernel: german-credit-risk
  inputs: {encoding: ordinal}
  estimator: {class: GradientBoostingClassifier}

GC-GBC5:
  family: GBC
  origin: authors
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator: {class: GradientBoostingClassifier}

GC-GBC6:
  family: GBC
  origin: authors
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator: {class: GradientBoostingClassifier}

GC-RF1:
  family: RF
  origin: kaggle
  kernel: german-credit-risk
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier, n_estimators: 29}

GC-RF2:
  family: RF
  origin: kaggle
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator: {class: RandomForestClassifier, n_estimators: 15, max_features: 10}

GC-RF3:
  family: RF
  origin: kaggle
  kernel: german-credit-risk-analysis-and-modeling
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier}

GC-RF4:
  family: RF
  origin: kaggle
  kernel: german-credit-risk-with-machine-learning-algorithm
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier, n_estimators: 1000}

GC-RF5:
  family: RF
  origin: kaggle
  kernel: credit-risk
  inputs: {encoding: onehot, scaled: true}
  estimator: {class: RandomForestClassifier, n_estimators: 5, max_features: 20}

GC-RF6:
  family: RF
  origin: kaggle
  kernel: credit-risk-classification-modeling-and-metrics
  inputs: {encoding: onehot, drop: [age]}
  estimator: {class: RandomForestClassifier, n_estimators: 311, max_depth: 30, min_samples_split: 5}

GC-ET1:
  family: ET
  origin: authors
  kernel: predicting-credit-risk-model-pipeline
  inputs: {encoding: onehot}
  estimator: {class: ExtraTreesClassifier}

GC-ET2:
  family: ET
  origin: authors
  kernel: credit-risk-evaluation
  inputs: {encoding: onehot, scaled: true}
  estimator: {class: ExtraTreesClassifier}

GC-ET3:
  family: ET
  origin: authors
  kernel: german-credit-risk
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier, n_estimators: 29}

GC-ET4:
  family: ET
  origin: authors
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator: {class: ExtraTreesClassifier, n_estimators: 15, max_features: 10}

GC-ET5:
  family: ET
  origin: authors
  kernel: german-credit-risk-analysis-and-modeling
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier}

GC-ET6:
  family: ET
  origin: authors
  kernel: german-credit-risk-with-machine-learning-algorithm
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier, n_estimators: 1000}

GC-VT1:
  family: VT
  origin: authors
  kernel: predicting-credit-risk-model-pipeline
  inputs: {encoding: onehot}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      lda: {class: LinearDiscriminantAnalysis}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      nb: {class: GaussianNB}
      rf: {class: RandomForestClassifier, n_estimators: 15, max_features: 10}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: auto}, ensemble: false}
      xgb: {class: XGBClassifier, n_estimators: 1}
    voting: soft

GC-VT2:
  family: VT
  origin: authors
  kernel: credit-risk-evaluation
  inputs: {encoding: onehot, scaled: true}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      lda: {class: LinearDiscriminantAnalysis}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      nb: {class: GaussianNB}
      rf: {class: RandomForestClassifier}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: auto}, ensemble: false}
      xgb: {class: XGBClassifier}
      lgbm: {class: LGBMClassifier}
    voting: soft

GC-VT3:
  family: VT
  origin: authors
  kernel: bank-credit-data-clustering-modelling
  uncertain: true
  original_quirks: [bad credit was the favourable label]
  inputs: {encoding: ordinal}
  estimator:
    class: VotingClassifier
    estimators:
      xgb: {class: XGBClassifier, n_estimators: 142, learning_rate: 0.2856, max_depth: 5, min_child_weight: 8,
        gamma: 1.0}
      rf: {class: RandomForestClassifier}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: auto}, ensemble: false}

GC-VT4:
  family: VT
  origin: authors
  kernel: credit-risk-modelling-german-data
  inputs: {encoding: onehot}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      nb: {class: GaussianNB}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, kernel: linear}, ensemble: false}
      xgb: {class: XGBClassifier, n_estimators: 150, learning_rate: 0.19, max_depth: 8, subsample: 0.8}
    voting: soft

GC-VT5:
  family: VT
  origin: authors
  kernel: predicting-credit-risk-model-pipeline-60deb1
  inputs: {encoding: onehot}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression, max_iter: 1000}
      rf: {class: RandomForestClassifier, max_depth: 7, max_features: 2}
      dt: {class: DecisionTreeClassifier, max_depth: 50}
    voting: soft

GC-VT6:
  family: VT
  origin: authors
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator:
    class: VotingClassifier
    estimators:
      rf: {class: RandomForestClassifier, n_estimators: 15, max_features: 10}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, gamma: auto}, ensemble: false}
      xgb: {class: XGBClassifier, n_estimators: 1}
    voting: soft

GC-STK1:
  family: STK
  origin: authors
  kernel: predicting-credit-risk-model-pipeline
  inputs: {encoding: onehot}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      lda: {class: LinearDiscriminantAnalysis}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      nb: {class: GaussianNB}
      rf: {class: RandomForestClassifier, n_estimators: 15, max_features: 10}
      svc: {class: SVC, gamma: auto}
      xgb: {class: XGBClassifier}
    final_estimator: {class: XGBClassifier}

GC-STK2:
  family: STK
  origin: authors
  kernel: credit-risk-evaluation
  inputs: {encoding: onehot, scaled: true}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      lda: {class: LinearDiscriminantAnalysis}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      nb: {class: GaussianNB}
      rf: {class: RandomForestClassifier}
      svc: {class: SVC, gamma: auto}
      xgb: {class: XGBClassifier}
      lgbm: {class: LGBMClassifier}
    final_estimator: {class: XGBClassifier}

GC-STK3:
  family: STK
  origin: authors
  kernel: bank-credit-data-clustering-modelling
  original_quirks: [bad credit was the favourable label]
  inputs: {encoding: ordinal}
  estimator:
    class: StackingClassifier
    estimators:
      xgb: {class: XGBClassifier}
      rf: {class: RandomForestClassifier}
      svc: {class: SVC, gamma: auto}
    final_estimator: {class: XGBClassifier}

GC-STK4:
  family: STK
  origin: authors
  kernel: credit-risk-modelling-german-data
  inputs: {encoding: onehot}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      svc: {class: SVC, kernel: linear, C: 0.8}
      nb: {class: GaussianNB}
      xgb: {class: XGBClassifier, n_estimators: 150, learning_rate: 0.19, max_depth: 8, subsample: 0.8}
    final_estimator: {class: XGBClassifier}

GC-STK5:
  family: STK
  origin: authors
  kernel: predicting-credit-risk-model-pipeline-60deb1
  inputs: {encoding: onehot}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression, max_iter: 1000}
      dt: {class: DecisionTreeClassifier, max_depth: 50}
      rf: {class: RandomForestClassifier, max_depth: 7, max_features: 2}
    final_estimator: {class: XGBClassifier}

GC-STK6:
  family: STK
  origin: authors
  kernel: credit-risk-assessment
  inputs: {encoding: onehot}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      lda: {class: LinearDiscriminantAnalysis}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      nb: {class: GaussianNB}
      rf: {class: RandomForestClassifier, n_estimators: 15, max_features: 10}
      svc: {class: SVC, gamma: auto}
      xgb: {class: XGBClassifier}
    final_estimator: {class: XGBClassifier}
