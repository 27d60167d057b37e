# The 42 bank models of the benchmark. ../README.md explains the fields and gives the credit.

BM-XGB1:
  family: XGB
  origin: kaggle
  kernel: bank-marketing-classification-roc-f1-recall
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier}

BM-XGB2:
  family: XGB
  origin: kaggle
  kernel: subscription-prediction-for-bank-marketing-data
  original_quirks: ['age cut at 42, not 25', SMOTE before the split]
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier}

BM-XGB3:
  family: XGB
  origin: kaggle
  kernel: waba-laba-dubb-dubb
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier}

BM-XGB4:
  family: XGB
  origin: kaggle
  kernel: marketing-strategy-eda-97
  original_quirks: [random oversampling before the split]
  inputs: {encoding: ordinal, drop: [pdays]}
  estimator: {class: XGBClassifier}

BM-XGB5:
  family: XGB
  origin: kaggle
  kernel: bank-marketing-imbalanced-dataset-oversampling
  inputs: {encoding: onehot, scaled: true, drop: [default, pdays]}
  estimator: {class: XGBClassifier, n_estimators: 140, learning_rate: 0.1, max_depth: 5, min_child_weight: 4,
    gamma: 0.3, subsample: 0.8, colsample_bytree: 0.8}

BM-XGB6:
  family: XGB
  origin: kaggle
  kernel: bankmarketing-analysis
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier}

BM-ADB1:
  family: ADB
  origin: kaggle
  kernel: ensemble-techniques
  inputs: {encoding: ordinal, drop: [default, duration]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 200, learning_rate: 0.1}

BM-ADB2:
  family: ADB
  origin: kaggle
  kernel: bank-marketing-imbalanced-classes-resampling
  original_quirks: [random undersampling before the split]
  inputs: {encoding: onehot, drop: [month, day_of_week, duration]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

BM-ADB3:
  family: ADB
  origin: kaggle
  kernel: classification-svm-decision-trees-boosting
  inputs: {encoding: onehot, drop: [contact, month, day_of_week, pdays, poutcome]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 1500}

BM-ADB4:
  family: ADB
  origin: kaggle
  kernel: subscription-predictor
  inputs: {encoding: ordinal, drop: [marital, default, contact, month, day_of_week, pdays]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

BM-ADB5:
  family: ADB
  origin: kaggle
  kernel: machine-learning-algos
  inputs: {encoding: ordinal, drop: [default]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

BM-ADB6:
  family: ADB
  origin: kaggle
  kernel: ensemble-techniques (1)
  inputs: {encoding: ordinal, drop: [poutcome]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100, learning_rate: 0.1}

BM-GBC1:
  family: GBC
  origin: kaggle
  kernel: bank-marketing-classification-roc-f1-recall
  inputs: {encoding: ordinal}
  estimator: {class: GradientBoostingClassifier}

BM-GBC2:
  family: GBC
  origin: kaggle
  kernel: ensemble-techniques
  inputs: {encoding: onehot, drop: [default, duration]}
  estimator: {class: GradientBoostingClassifier, n_estimators: 200}

BM-GBC3:
  family: GBC
  origin: kaggle
  kernel: waba-laba-dubb-dubb
  inputs: {encoding: ordinal}
  estimator: {class: GradientBoostingClassifier}

BM-GBC4:
  family: GBC
  origin: kaggle
  kernel: bank-marketing-imbalanced-classes-resampling
  original_quirks: [random undersampling before the split]
  inputs: {encoding: onehot, drop: [month, day_of_week, duration]}
  estimator: {class: GradientBoostingClassifier}

BM-GBC5:
  family: GBC
  origin: kaggle
  kernel: classification-svm-decision-trees-boosting
  inputs: {encoding: onehot, drop: [contact, month, day_of_week, pdays, poutcome]}
  estimator: {class: GradientBoostingClassifier, learning_rate: 0.01}

BM-GBC6:
  family: GBC
  origin: kaggle
  kernel: classification-problem-practice-from-best-notebook
  uncertain: true
  inputs: {encoding: ordinal}
  estimator: {class: GradientBoostingClassifier}

BM-RF1:
  family: RF
  origin: kaggle
  kernel: bank-marketing-classification-roc-f1-recall
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier, n_estimators: 200}

BM-RF2:
  family: RF
  origin: kaggle
  kernel: ensemble-techniques
  inputs: {encoding: onehot, drop: [default, duration]}
  estimator: {class: RandomForestClassifier, n_estimators: 50}

BM-RF3:
  family: RF
  origin: kaggle
  kernel: subscription-prediction-for-bank-marketing-data
  original_quirks: [SMOTE before the split]
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier}

BM-RF4:
  family: RF
  origin: kaggle
  kernel: waba-laba-dubb-dubb
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier}

BM-RF5:
  family: RF
  origin: kaggle
  kernel: bank-marketing-analysis-for-term-deposit
  inputs: {encoding: onehot, drop: [pdays]}
  estimator: {class: RandomForestClassifier, n_estimators: 1000, max_depth: 5, min_samples_split: 0.4,
    class_weight: balanced}

BM-RF6:
  family: RF
  origin: kaggle
  kernel: bank-marketing-imbalanced-dataset-oversampling
  inputs: {encoding: onehot, scaled: true, drop: [default, pdays]}
  estimator: {class: RandomForestClassifier, n_estimators: 155, max_depth: 45, min_samples_split: 10}

BM-ET1:
  family: ET
  origin: authors
  kernel: bank-marketing-classification-roc-f1-recall
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier, n_estimators: 200}

BM-ET2:
  family: ET
  origin: kaggle
  kernel: bank-marketing-imbalanced-classes-resampling
  inputs: {encoding: onehot, drop: [month, day_of_week, duration]}
  estimator: {class: ExtraTreesClassifier}

BM-ET3:
  family: ET
  origin: kaggle
  kernel: subscription-predictor
  inputs: {encoding: ordinal, drop: [marital, default, contact, month, day_of_week, pdays]}
  estimator: {class: ExtraTreesClassifier}

BM-ET4:
  family: ET
  origin: authors
  kernel: ensemble-techniques
  inputs: {encoding: onehot, drop: [default, duration]}
  estimator: {class: ExtraTreesClassifier, n_estimators: 50}

BM-ET5:
  family: ET
  origin: authors
  kernel: subscription-prediction-for-bank-marketing-data
  uncertain: true
  original_quirks: [SMOTE before the split]
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier}

BM-ET6:
  family: ET
  origin: authors
  kernel: waba-laba-dubb-dubb
  inputs: {encoding: ordinal}
  estimator: {class: ExtraTreesClassifier}

BM-VT1:
  family: VT
  origin: authors
  kernel: bank-marketing-classification-roc-f1-recall
  inputs: {encoding: ordinal}
  estimator:
    class: VotingClassifier
    estimators:
      rf: {class: RandomForestClassifier, n_estimators: 40}
      knn: {class: KNeighborsClassifier, n_neighbors: 6}

BM-VT2:
  family: VT
  origin: kaggle
  kernel: bank-marketing-imbalanced-dataset-oversampling
  inputs: {encoding: onehot, scaled: true, drop: [default, pdays]}
  estimator:
    class: VotingClassifier
    estimators:
      dt: {class: DecisionTreeClassifier, max_depth: 6, min_samples_split: 9, min_samples_leaf: 2}
      rf: {class: RandomForestClassifier, n_estimators: 155, max_depth: 45, min_samples_split: 10}
      gnb: {class: GaussianNB}
      knn: {class: KNeighborsClassifier}
      lda: {class: LinearDiscriminantAnalysis}
      xgb: {class: XGBClassifier, n_estimators: 140, learning_rate: 0.1, max_depth: 5, min_child_weight: 4,
        gamma: 0.3, subsample: 0.8, colsample_bytree: 0.8}
    voting: soft

BM-VT3:
  family: VT
  origin: kaggle
  kernel: bank-marketing
  original_quirks: [SMOTE before the split]
  inputs: {encoding: onehot, drop: [default, pdays]}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression, max_iter: 10000}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
    voting: soft

BM-VT4:
  family: VT
  origin: authors
  kernel: subscription-prediction-for-bank-marketing-data
  original_quirks: ['age cut at 42, not 25', SMOTE before the split]
  inputs: {encoding: ordinal}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression, l1_ratio: 1, solver: liblinear}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier}
      xgb: {class: XGBClassifier}

BM-VT5:
  family: VT
  origin: authors
  kernel: waba-laba-dubb-dubb
  inputs: {encoding: ordinal}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      knn: {class: KNeighborsClassifier, n_neighbors: 19}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier, n_estimators: 1000}
      xgb: {class: XGBClassifier}
      gbc: {class: GradientBoostingClassifier}
      gnb: {class: GaussianNB}

BM-VT6:
  family: VT
  origin: authors
  kernel: marketing-strategy-eda-97
  original_quirks: [random oversampling before the split]
  inputs: {encoding: ordinal, drop: [pdays]}
  estimator:
    class: VotingClassifier
    estimators:
      dt: {class: DecisionTreeClassifier, max_depth: 3}
      rf: {class: RandomForestClassifier}
      xgb: {class: XGBClassifier}

BM-STK1:
  family: STK
  origin: authors
  kernel: bank-marketing-classification-roc-f1-recall
  uncertain: true
  original_quirks: ['its SVC had no iteration cap; here 1,000, as in the two Adult models with an SVC']
  inputs: {encoding: ordinal}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      svc: {class: SVC, kernel: sigmoid, max_iter: 1000}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier, n_estimators: 200}
      xgb: {class: XGBClassifier}
      gbc: {class: GradientBoostingClassifier}

BM-STK2:
  family: STK
  origin: authors
  kernel: subscription-prediction-for-bank-marketing-data
  original_quirks: ['age cut at 42, not 25', SMOTE before the split]
  inputs: {encoding: ordinal}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression, l1_ratio: 1, solver: liblinear}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier}
      xgb: {class: XGBClassifier}

BM-STK3:
  family: STK
  origin: authors
  kernel: waba-laba-dubb-dubb
  inputs: {encoding: ordinal}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      knn: {class: KNeighborsClassifier, n_neighbors: 19}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier, n_estimators: 1000}
      xgb: {class: XGBClassifier}
      gbc: {class: GradientBoostingClassifier}
      gnb: {class: GaussianNB}

BM-STK4:
  family: STK
  origin: authors
  kernel: marketing-strategy-eda-97
  original_quirks: [random oversampling before the split]
  inputs: {encoding: ordinal, drop: [pdays]}
  estimator:
    class: StackingClassifier
    estimators:
      dt: {class: DecisionTreeClassifier, max_depth: 3}
      rf: {class: RandomForestClassifier}
      xgb: {class: XGBClassifier}

BM-STK5:
  family: STK
  origin: authors
  kernel: bank-marketing-imbalanced-dataset-oversampling
  inputs: {encoding: onehot, scaled: true, drop: [default, pdays]}
  estimator:
    class: StackingClassifier
    estimators:
      dt: {class: DecisionTreeClassifier, max_depth: 6, min_samples_split: 9, min_samples_leaf: 2}
      rf: {class: RandomForestClassifier, n_estimators: 155, max_depth: 45, min_samples_split: 10}
      gnb: {class: GaussianNB}
      knn: {class: KNeighborsClassifier}
      lda: {class: LinearDiscriminantAnalysis}
      xgb: {class: XGBClassifier, n_estimators: 140, learning_rate: 0.1, max_depth: 5, min_child_weight: 4,
        gamma: 0.3, subsample: 0.8, colsample_bytree: 0.8}

BM-STK6:
  family: STK
  origin: authors
  kernel: bankmarketing-analysis
  inputs: {encoding: ordinal}
  estimator:
    class: StackingClassifier
    estimators:
      lr: {class: LogisticRegression}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier}
      xgb: {class: XGBClassifier}
